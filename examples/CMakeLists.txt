# A project of your own would start like this.
cmake_minimum_required(VERSION 3.25)
project(WarplineExamples LANGUAGES CXX)

set(WARPLINE_GIT_URL "" CACHE STRING "Build Warpline from this repository, rather than find it installed")
if(WARPLINE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Warpline GIT_REPOSITORY "${WARPLINE_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Warpline)
elseif(NOT TARGET Warpline::sim)
  find_package(Warpline 0.1 REQUIRED)
endif()

add_executable(device_api device_api.cpp)
target_link_libraries(device_api PRIVATE Warpline::sim)

add_executable(tlm_memory tlm_memory.cpp)
target_link_libraries(tlm_memory PRIVATE Warpline::sim)

add_executable(policies policies.cpp)
target_link_libraries(policies PRIVATE Warpline::cli)
