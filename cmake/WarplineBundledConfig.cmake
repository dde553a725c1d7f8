# WarplineConfig.cmake in the archive of scripts/release, which brings the libraries and headers that Warpline needs.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

if(NOT TARGET Warpline::bundled)
  cmake_path(SET warpline_prefix NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../..")
  file(GLOB warpline_bundled "${warpline_prefix}lib/warpline/bundled/*.so*")
  add_library(Warpline::bundled INTERFACE IMPORTED)
  target_link_libraries(Warpline::bundled INTERFACE ${warpline_bundled})
endif()

include("${CMAKE_CURRENT_LIST_DIR}/WarplineTargets.cmake")
