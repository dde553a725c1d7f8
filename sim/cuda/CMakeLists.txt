# `exec` and `cc`.
pkg_check_modules(Compression REQUIRED IMPORTED_TARGET GLOBAL libzstd liblz4)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB headers CONFIGURE_DEPENDS include/*.h)
target_sources(warpline_cli PRIVATE ${sources})
target_link_libraries(warpline_cli PRIVATE PkgConfig::Compression)
warpline_embed(warpline_cli runtime_headers ${headers})

include(GNUInstallDirs)
set(built lib/warpline)
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/warpline)
set_source_files_properties(executable.cpp TARGET_DIRECTORY warpline_cli PROPERTIES COMPILE_DEFINITIONS
                            "WARPLINE_BUILT_RUNTIME=\"${built}\";WARPLINE_INSTALLED_RUNTIME=\"${installed}\"")

# The libraries that a CUDA program loads. They hold none of the simulator, only a line to `exec`.
function(warpline_runtime_part target)
  warpline_configure(${target})
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

function(warpline_runtime_library soname)
  string(MAKE_C_IDENTIFIER warpline_${soname} target)
  add_library(${target} SHARED ${ARGN})
  warpline_runtime_part(${target})
  # In a folder of their own, so that they never stand in for NVIDIA's unasked.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${soname} PREFIX "" SUFFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${built})
  if(soname MATCHES cudart)
    file(CONFIGURE OUTPUT ${soname}.map CONTENT "${soname} { global: cuda*; __cuda*; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${soname}.map)
  endif()
  add_dependencies(warpline ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/warpline)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS runtime/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(driver|properties)\\.cpp$")
add_library(warpline_cudart OBJECT ${sources})
warpline_runtime_part(warpline_cudart)
set_target_properties(warpline_cudart PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
foreach(version 12 13)
  warpline_runtime_library(libcudart.so.${version} runtime/properties.cpp $<TARGET_OBJECTS:warpline_cudart>)
  target_compile_definitions(warpline_libcudart_so_${version} PRIVATE CUDART_VERSION=${version}000)
endforeach()
warpline_runtime_library(libcuda.so.1 runtime/driver.cpp runtime/connection.cpp)
