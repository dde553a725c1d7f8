# warpline_embed(TARGET NAME FILES...) compiles files into TARGET, behind the function
#   const warpline::EmbeddedFiles& warpline::NAME();
# which its users declare for themselves (see sim/io/embedded.h). A zero byte follows each text.
function(warpline_embed target name)
  set(assembly "")
  set(declarations "")
  set(entries "")
  set(paths "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file OUTPUT_VARIABLE path)
    cmake_path(GET path FILENAME key)
    string(MAKE_C_IDENTIFIER "warpline_${name}_${key}" symbol)
    string(APPEND assembly ".globl ${symbol}, ${symbol}_end\n.hidden ${symbol}, ${symbol}_end\n"
                           "${symbol}: .incbin \"${path}\"\n${symbol}_end: .byte 0\n")
    string(APPEND declarations "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "      {\"${key}\", {${symbol}, ${symbol}_end}},\n")
    list(APPEND paths "${path}")
  endforeach()
  # The digest lets a compiler cache, which does not follow .incbin, see a change.
  set(digest "")
  foreach(path IN LISTS paths)
    file(MD5 "${path}" sum)
    string(MD5 digest "${digest}${sum}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  set(source "${PROJECT_BINARY_DIR}/embedded/${name}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "sim/io/embedded.h"

asm(R"asm(.pushsection .rodata
@assembly@.popsection # @digest@)asm");
@declarations@
namespace warpline {
const EmbeddedFiles& @name@() {
  static const EmbeddedFiles files{
@entries@  };
  return files;
}
}  // namespace warpline
]])
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS "-fno-lto;-O0")
endfunction()
