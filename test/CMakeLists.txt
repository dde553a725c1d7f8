find_package(Catch2 2 REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC Catch2::Catch2)
target_compile_options(test_main PRIVATE -O0)

# One executable for each layer, so that a layer's tests need only the layers below it.
foreach(layer isa arch sim)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_executable(${layer}_tests ${sources})
  warpline_configure(${layer}_tests)
  target_compile_options(${layer}_tests PRIVATE -O0)
  target_compile_definitions(${layer}_tests PRIVATE WARPLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${layer}_tests PRIVATE test_main warpline_${layer})
  add_test(NAME ${layer} COMMAND ${layer}_tests)
endforeach()

target_link_libraries(sim_tests PRIVATE warpline_cli)
target_compile_definitions(sim_tests PRIVATE WARPLINE_EXECUTABLE="$<TARGET_FILE:warpline>")
add_dependencies(sim_tests warpline)

# Each takes a seed and a number of rounds. scripts/fuzz runs them for longer, under sanitizers.
add_custom_target(fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM fuzzer)
  add_executable(${fuzzer} ${source})
  warpline_configure(${fuzzer})
  target_compile_options(${fuzzer} PRIVATE -O0)
  target_compile_definitions(${fuzzer} PRIVATE WARPLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${fuzzer} PRIVATE $<IF:$<STREQUAL:${fuzzer},ptx_fuzzer>,warpline_isa,warpline_sim>)
  add_dependencies(fuzzers ${fuzzer})
  add_test(NAME ${fuzzer} COMMAND ${fuzzer} 2 2000)
endforeach()

# The workloads that were measured on a real GPU must give its values. scripts/silicon runs them all.
function(silicon_test name)
  add_test(NAME silicon_${name} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/silicon/score --jobs 1
                                        --exe $<TARGET_FILE:warpline> ${ARGN})
endfunction()
silicon_test(functional --functional)
silicon_test(isa isa)
silicon_test(litmus litmus)
silicon_test(hopper hopper --only value_*)
silicon_test(hopper_functional hopper --only value_* --functional)
# These must also keep their timing error. Of the last two, a fixed subset runs.
foreach(suite probes apps survey contention)
  add_test(NAME silicon_${suite} COMMAND python3 ${PROJECT_SOURCE_DIR}/scripts/accuracy --check ${suite} --jobs 1
                                         --exe $<TARGET_FILE:warpline>)
endforeach()
set_tests_properties(silicon_apps PROPERTIES COST 1000)  # the longest goes first

add_test(NAME pages COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/pages/pages_test.py)
add_test(NAME stepper COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/pages/stepper_test.py)
set_tests_properties(pages stepper PROPERTIES ENVIRONMENT WARPLINE=$<TARGET_FILE:warpline>)
add_test(NAME exercises COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/exercises_test.py)
set_tests_properties(exercises PROPERTIES ENVIRONMENT WARPLINE_BUILD=${PROJECT_BINARY_DIR})

# Skipped unless Mesa and meshoptimizer are installed.
add_test(NAME pictures COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/pictures $<TARGET_FILE:warpline>)
set_tests_properties(pictures PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME package COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-package install)
set_tests_properties(package PROPERTIES ENVIRONMENT "WARPLINE_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER}")
# Skipped unless Slurm's packages are installed and we are root, as in CI.
add_test(NAME slurm COMMAND ${PROJECT_SOURCE_DIR}/scripts/with-slurm ${CMAKE_CURRENT_SOURCE_DIR}/sweep_on_slurm
                            $<TARGET_FILE:warpline>)
set_tests_properties(slurm PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
