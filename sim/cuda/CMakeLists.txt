# `exec` and `cc`, and the server that holds a program's GPU.
pkg_check_modules(Compression REQUIRED IMPORTED_TARGET GLOBAL libzstd liblz4)
pkg_check_modules(Elf REQUIRED IMPORTED_TARGET GLOBAL libelf)
file(GLOB sources CONFIGURE_DEPENDS binary/*.cpp server/*.cpp)
add_library(warpline_program STATIC program.cpp capture.cpp ${sources})
warpline_configure(warpline_program)
target_link_libraries(warpline_program PUBLIC warpline_sim PRIVATE PkgConfig::Compression PkgConfig::Elf
                      Boost::program_options)
target_link_libraries(warpline_explain PUBLIC warpline_program)
target_sources(warpline_cli PRIVATE cc.cpp exec.cpp)
target_link_libraries(warpline_cli PRIVATE warpline_program)
file(GLOB headers CONFIGURE_DEPENDS include/*.h)
warpline_embed(warpline_cli runtime_headers ${headers})

include(GNUInstallDirs)
set(built lib/warpline)
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/warpline)
set_source_files_properties(server/executable.cpp PROPERTIES COMPILE_DEFINITIONS
                            "WARPLINE_BUILT_RUNTIME=\"${built}\";WARPLINE_INSTALLED_RUNTIME=\"${installed}\"")

# The libraries that a program loads. They hold none of the simulator, only a line to `exec`. A sanitizer's runtime
# cannot be brought into a program that was built without it.
set(WARPLINE_SANITIZE "")
function(warpline_program_part target)
  warpline_configure(${target})
  set_target_properties(${target} PROPERTIES VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

function(warpline_program_library soname)
  string(MAKE_C_IDENTIFIER ${soname} target)
  add_library(${target} SHARED ${ARGN})
  warpline_program_part(${target})
  # In a folder of their own, so that they never stand in for NVIDIA's unasked.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${soname} PREFIX "" SUFFIX "" BUILD_WITH_INSTALL_RPATH ON
                        INSTALL_RPATH "$ORIGIN" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${built})
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-z,defs LINKER:-Bsymbolic-functions LINKER:--as-needed)
  # A RUNPATH would hide the program's own RPATH, and bring in the system's libstdc++ ahead of conda's newer one.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  add_dependencies(warpline ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/warpline)
endfunction()

# A front exports its calls alone, with the symbol version that NVIDIA's library gives them, if any.
function(warpline_front soname version calls)
  warpline_program_library(${soname} ${ARGN})
  string(MAKE_C_IDENTIFIER ${soname} target)
  file(CONFIGURE OUTPUT ${soname}.map CONTENT "${version} { global: ${calls}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${soname}.map)
  target_link_libraries(${target} PRIVATE libwarpline_client_so ${CMAKE_DL_LIBS})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS client/*.cpp)
warpline_program_library(libwarpline_client.so ${sources})
target_link_libraries(libwarpline_client_so PRIVATE Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS runtime/*.cpp)
list(FILTER sources EXCLUDE REGEX "/versioned\\.cpp$")
add_library(warpline_cudart OBJECT ${sources})
warpline_program_part(warpline_cudart)
foreach(version 12 13)
  warpline_front(libcudart.so.${version} libcudart.so.${version} "cuda*; __cuda*" runtime/versioned.cpp
                 $<TARGET_OBJECTS:warpline_cudart>)
  target_compile_definitions(libcudart_so_${version} PRIVATE CUDART_VERSION=${version}000)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
warpline_front(libcuda.so.1 "" "cu*" ${sources})

find_path(OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS opencl/*.cpp)
warpline_front(libwarpline_opencl.so "" "cl*" ${sources})
target_include_directories(libwarpline_opencl_so SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})

warpline_program_library(libwarpline_loader.so loader/loader.cpp)
target_compile_options(libwarpline_loader_so PRIVATE -fno-exceptions)
target_link_libraries(libwarpline_loader_so PRIVATE PkgConfig::Elf ${CMAKE_DL_LIBS})
