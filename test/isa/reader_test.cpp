#include <catch2/catch.hpp>
#include <fstream>
#include <sstream>

#include "isa/ops/table.h"
#include "isa/ptx/limits.h"
#include "test/isa/run_ptx.h"

namespace warpline::isa::testing {
namespace {

using Catch::Contains;

std::string repeated(const std::string& text, size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

TEST_CASE("bad PTX is named by file, line, column and cause, with its near miss") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"  mda.lo.u32 %r0, 1, 2, 3;", "test.ptx:2:3: unknown opcode 'mda'; did you mean 'mad'?"},
      {"cp.asinc.wait_all;", "test.ptx:2:1: unknown opcode 'cp.asinc'; did you mean 'cp.async'?"},
      {"ld.globl.u32 %r0, [%out];", "test.ptx:2:1: unknown ld modifier '.globl'; did you mean '.global'?"},
      {"add.wide.u32 %r0, 1, 2;", "test.ptx:2:1: add.u32 does not take .wide"},
      {"add.rn.rz.f32 %r0, 1, 2;", "test.ptx:2:1: add.f32 takes only one of .rn, .rz"},
      {"fma.f32 %r0, 1, 2, 3;", "test.ptx:2:1: fma.f32 needs one of .rn, .rz, .rm, .rp"},
      {"popc.f32 %r0, 1;", "test.ptx:2:1: popc does not take the type '.f32'"},
      {"add %r0, 1, 2;", "test.ptx:2:1: add needs a type"},
      {"add.u32 %r0, 1;", "test.ptx:2:1: add.u32 takes 3 operands, not 2"},
      {"setp.eq.and.u32 %p0, 1, 2;", "test.ptx:2:1: setp.eq.and.u32 takes 4 operands, not 3"},
      {"setp.eq.u32 %p0, 1, 2, %p1;", "test.ptx:2:1: setp.eq.u32 takes 3 operands, not 4"},
      {"add.u32 %r0, %r40, 1;", "test.ptx:2:14: unknown register '%r40'; only %r0 to %r39 are declared"},
      {"mov.u32 %r0, %tdi.x;", "test.ptx:2:14: unknown register '%tdi.x'; did you mean '%tid.x'?"},
      {"@%q0 ret;", "test.ptx:2:2: unknown register '%q0'; did you mean '%d0'?"},
      {"@%r0 ret;", "test.ptx:2:2: a guard must be a predicate"},
      {"add.u32 %d0, 1, 2;", "test.ptx:2:9: '%d0' is .b64, but add.u32 needs .u32 here"},
      {"add.u32 %r0, -%r1, 2;", "test.ptx:2:15: add.u32 cannot negate an operand"},
      {"add.u32 %r0, %r1.b0, 2;", "test.ptx:2:14: add.u32 takes no .b0 here"},
      {"vadd2.u32.u32.u32 %r0, %r1.h1, 2, 3;", "test.ptx:2:24: vadd2 takes no selector .h1 here"},
      {"mov.f32 %r0, 1.0 + 2;", "test.ptx:2:18: an integer and a real cannot be combined"},
      {"#define N 4", "test.ptx:2:1: run the C preprocessor on this file first"},
      {"add.u32 5, 1, 2;", "test.ptx:2:9: expected a register to write to"},
      {"add.u32 %r0, 1.5, 2;", "test.ptx:2:14: expected a .u32 value"},
      {"ld.global.v2.u32 {%r0}, [%out];", "test.ptx:2:18: expected a vector of 2 elements"},
      {"ld.shared.u32 %r0, [out];", "test.ptx:2:21: 'out' is in constant memory, not shared"},
      {"ld.param.u32 %r0, [otu];", "test.ptx:2:20: unknown name 'otu'; did you mean 'out'?"},
      {"st.param.u32 [out], 1;", "test.ptx:2:14: constants and a kernel's parameters are read-only"},
      {"LOOP: bra LOPP;", "test.ptx:2:11: unknown label 'LOPP'; did you mean 'LOOP'?"},
      {"A: A:", "test.ptx:2:4: label 'A' is defined twice"},
      {"{ A: } bra A;", "test.ptx:2:12: unknown label 'A'"},
      {".reg .b32 %t;", "test.ptx:2:11: '%t' is declared twice"},
      {".loacl .b32 x;", "test.ptx:2:1: unknown directive '.loacl'; did you mean '.local'?"},
      {"call missing;", "test.ptx:2:6: unknown function 'missing'"},
      {"add.u32 %r0, 1, 2\nret;", "test.ptx:3:1: expected ',' or ';', found 'ret'"},
  }));
  CHECK_THAT(complaint_about(body), Catch::StartsWith(message));
}

TEST_CASE("features that are not modelled are refused by name") {
  const auto [body, feature] = GENERATE(table<std::string, std::string>({
      {"call cudaLaunchDeviceV2;", "dynamic parallelism"},
      {"call malloc;", "heap"},
  }));
  CHECK_THAT(complaint_about(body, ".extern .func malloc; .extern .func cudaLaunchDeviceV2;"),
             Contains("test.ptx:2:") && Contains("not supported") && Contains(feature));
}

TEST_CASE("an unsupported instruction in a kernel that is not launched stops nothing") {
  CHECK(result_of("mov.u32 %r0, 7;", ".entry other() .reqnctapercluster 2 { wgmma.fence.sync.aligned; }") == 7);
}

TEST_CASE("a file cut off anywhere is refused") {
  const std::string whole = kernel_around("/* note */ mov.u32 %r0, 7;", ".global .u32 table[2] = {1, 2};");
  for (size_t size = 0; size < whole.size(); ++size) {
    CHECK_THAT(error_in_module<InputError>(whole.substr(0, size)), Contains("test.ptx"));
  }
}

TEST_CASE("a byte order mark, CRLF and a final NUL change neither results nor line numbers") {
  const auto from_windows = [](const std::string& body) {
    std::string text = "\xEF\xBB\xBF";
    for (const char c : kernel_around(body)) text += c == '\n' ? "\r\n" : std::string(1, c);
    return text + '\0';
  };
  CHECK(run_module(from_windows("// \xC3\xA9\nmov.u32 %r0, 7;")).out[0] == 7);
  CHECK_THAT(error_in_module<InputError>(from_windows("\n\n oops;")), Contains("test.ptx:4:2:"));
}

TEST_CASE("input past a limit is refused") {
  CHECK_THAT(complaint_about(repeated("{", 100) + repeated("}", 100)), Contains("nested more than 64"));
  CHECK_THAT(complaint_about("mov.u32 %r0, " + repeated("(", 100'000) + ";"), Contains("nested more than 64"));
  CHECK_THAT(complaint_about("mov.u32 %r0, " + repeated("[", 100'000) + ";"), Contains("too many operands"));
  CHECK_THAT(complaint_about("A: T: .branchtargets A" + repeated(",A", 2000) + ";" + repeated("brx.idx %t, T;", 600)),
             Contains("limited to 1000000 targets"));
  CHECK_THAT(complaint_about(".reg .b32 %x<2000000000>;"), Contains("number of registers"));
  CHECK_THAT(complaint_about(".local .b8 x[4000000000];"), Contains("local memory is limited"));
  CHECK_THAT(complaint_about(".shared .b8 x[4000000000];"), Contains("shared memory is limited"));
  CHECK_THAT(complaint_about("", ".const .b8 x[65537];"), Contains("constant memory is limited"));
  CHECK_THAT(complaint_about("", ".global .b64 x[1000000][1000000];"), Contains("a variable is limited"));
  CHECK_THAT(complaint_about(repeated("ret;", kMaxStatements)), Contains("limited to 1000000 statements"));
  CHECK_THAT(
      complaint_about(".param .b8 a[32768];" + repeated("call (a), f;", 100), ".func (.param .b8 r[32768]) f {}"),
      Contains("limited to two operations"));
}

TEST_CASE("inner braces have registers and labels of their own") {
  CHECK(result_of("mov.u32 %r0, 1; { .reg .b32 %r0; mov.u32 %r0, 5; bra A; trap; A: } { bra A; trap; A: }") == 1);
}

TEST_CASE("a kernel is found by its C++ name only if that is unambiguous") {
  const Module module("test.ptx", ".version 8.5 .entry _Z5saxpyfPf() {} .entry _Z3addPf() {} .entry _Z3addPi() {}");
  CHECK(module.kernel_named("saxpy").name == "_Z5saxpyfPf");
  CHECK(module.kernel_named("add(int*)").name == "_Z3addPi");
  CHECK_THROWS_WITH(module.kernel_named("add"), Contains("_Z3addPf") && Contains("_Z3addPi"));
  CHECK_THROWS_WITH(module.kernel_named("saxyp"), Contains("did you mean 'saxpy'?"));
}

TEST_CASE("a PTX instruction counts once, however many operations it becomes") {
  const u64 empty = run_ptx("").instructions;
  CHECK(run_ptx("mov.b64 %d0, {%r1, %r2}; set.lt.u32.u32 %r1, 1, 2; ld.global.s32 %d1, [%out];").instructions ==
        empty + 3);
}

TEST_CASE("docs/ptx.md lists the table of operations as it is") {
  const std::string path = WARPLINE_SOURCE_DIR "/docs/ptx.md",
                    marker = "<!-- Generated from the table of operations. -->\n\n";
  std::stringstream file;
  file << std::ifstream(path).rdbuf();
  const std::string page = file.str();
  REQUIRE_THAT(page, Contains(marker));
  const std::string current = page.substr(0, page.find(marker)) + marker + describe_instruction_set();
  if (std::getenv("WARPLINE_UPDATE_DOCS")) std::ofstream(path) << current;
  INFO("To rewrite the page, run this test with WARPLINE_UPDATE_DOCS=1.");
  CHECK((page == current));
}

}  // namespace
}  // namespace warpline::isa::testing
