find_package(Catch2 2 REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC Catch2::Catch2)
target_compile_options(test_main PRIVATE -O0)

# One executable for each layer, so that a layer's tests need only the layers below it.
foreach(layer isa arch sim)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_tests ${sources})
    warpline_configure(${layer}_tests)
    target_compile_options(${layer}_tests PRIVATE -O0)
    target_compile_definitions(${layer}_tests PRIVATE WARPLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${layer}_tests PRIVATE test_main warpline_${layer})
    add_test(NAME ${layer} COMMAND ${layer}_tests)
  endif()
endforeach()

if(TARGET sim_tests)
  target_link_libraries(sim_tests PRIVATE warpline_cli)
  target_compile_definitions(sim_tests PRIVATE WARPLINE_EXECUTABLE="$<TARGET_FILE:warpline>")
  add_dependencies(sim_tests warpline)
endif()
