cmake_minimum_required(VERSION 3.25)
project(Warpline VERSION 0.2.0 DESCRIPTION "A cycle-level simulator of a GPU's SIMT cores and memory system" LANGUAGES CXX)

option(WARPLINE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WARPLINE_WERROR "Treat the compiler's warnings as errors" OFF)
set(WARPLINE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET GLOBAL systemc)
pkg_check_modules(Pictures REQUIRED IMPORTED_TARGET GLOBAL libpng tinyobjloader)

include(cmake/embed.cmake)
include(cmake/targets.cmake)
add_subdirectory(isa)
add_subdirectory(arch)
add_subdirectory(sim)
include(cmake/install.cmake)

add_custom_target(warpline_layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P
                                          ${PROJECT_SOURCE_DIR}/cmake/layers.cmake VERBATIM)
add_dependencies(warpline warpline_layers)

if(WARPLINE_TESTS)
  enable_testing()
  add_subdirectory(test)
  # For the linters and editors: the tests build these against an installed copy.
  add_subdirectory(examples EXCLUDE_FROM_ALL)
endif()
