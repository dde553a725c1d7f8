# Run as a script by every build: fails if a file includes one of a later layer. All targets have the project's root on
# their include path, so the compiler would not notice.
cmake_minimum_required(VERSION 3.25)

# In arch/, the settings, counters and observers come after the engine, and the files that build a GPU come last.
set(layers isa arch/engine arch arch/policies arch/protocol arch/memory arch/cache arch/interconnect arch/dispatch arch/core
           arch/graphics arch/chip sim/io sim sim/cuda sim/explain sim/sweep sim/cli)
foreach(file chip.h chip.cpp gpu.cpp settings.cpp units.cpp)
  set(layer_of_arch/${file} arch/chip)
endforeach()
set(layer_of_sim/cuda/cc.cpp sim/cli)
set(layer_of_sim/cuda/exec.cpp sim/cli)

# The position of the innermost layer that holds `file`, or -1.
function(rank_of file result)
  set(rank -1)
  while(rank EQUAL -1 AND NOT file MATCHES "^/?$")
    if(DEFINED layer_of_${file})
      set(file ${layer_of_${file}})
    endif()
    list(FIND layers ${file} rank)
    cmake_path(GET file PARENT_PATH file)
  endwhile()
  set(${result} ${rank} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/isa/*.[ch]* ${ROOT}/arch/*.[ch]* ${ROOT}/sim/*.[ch]*)
foreach(file IN LISTS files)
  rank_of(${file} own_rank)
  file(STRINGS ${ROOT}/${file} includes REGEX "^#include \"")
  list(TRANSFORM includes REPLACE "^#include \"([^\"]*).*" "\\1")
  foreach(included IN LISTS includes)
    rank_of(${included} rank)
    if(rank GREATER own_rank)
      message(SEND_ERROR "${file} includes ${included}, of a later layer. The order is: ${layers}")
    endif()
  endforeach()
endforeach()
