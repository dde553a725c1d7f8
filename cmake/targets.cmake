# The settings that every one of Warpline's own targets is compiled with.
function(warpline_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # A fused multiply-add that the program did not ask for would change its results.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -Wall -Wextra
                         -Wno-missing-field-initializers $<$<BOOL:${WARPLINE_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict)  # it takes "text" + std::string for an overlapping copy
    if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12.3)
      # And `vector = {one}` for an overrun.
      target_compile_options(${target} PRIVATE -Wno-array-bounds -Wno-stringop-overread)
    endif()
  endif()
  # clang takes a deprecated call inside GCC 12's library for ours.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  # A project that fetches Warpline may have no build type, and would still want a fast simulator.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O2>)
  if(WARPLINE_SANITIZE)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS WARPLINE_SANITIZED)
    target_compile_options(${target} PRIVATE $<IF:$<CONFIG:Debug>,-O0,-Og> -g1 -fsanitize=${WARPLINE_SANITIZE}
                           -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${WARPLINE_SANITIZE})
  endif()
endfunction()

# A static library of every source file under the current folder.
function(warpline_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(warpline_${name} STATIC ${sources})
  add_library(Warpline::${name} ALIAS warpline_${name})
  warpline_configure(warpline_${name})
endfunction()
