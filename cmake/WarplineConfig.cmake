# find_package(Warpline) defines Warpline::sim, Warpline::cli and the executable, Warpline::warpline.
include(CMakeFindDependencyMacro)
find_dependency(Boost 1.74 CONFIG COMPONENTS program_options)
find_dependency(fmt)
find_dependency(nlohmann_json)
find_dependency(yaml-cpp)
find_dependency(Threads)
find_dependency(PkgConfig)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)
pkg_check_modules(Pictures REQUIRED IMPORTED_TARGET libpng tinyobjloader)
pkg_check_modules(Compression REQUIRED IMPORTED_TARGET libzstd liblz4)
pkg_check_modules(Elf REQUIRED IMPORTED_TARGET libelf)

include("${CMAKE_CURRENT_LIST_DIR}/WarplineTargets.cmake")
