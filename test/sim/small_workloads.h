// A few tiny kernels, and a way to run workloads on them inside the test's own process.
#pragma once

#include <catch2/catch.hpp>

#include "sim/workload/runner.h"
#include "test/sim/harness.h"

namespace warpline::test {

constexpr std::string_view kSmallKernels = R"(.version 7.0
.target sm_80
.address_size 64
.const .align 4 .u32 taps[4] = {1, 2, 3, 4};
.global .align 4 .u32 counts[2] = {5, 6};
.global .align 8 .u64 pointer = counts + 4;
.entry nothing() { ret; }
.entry _Z5twicef(.param .f32 x) { ret; }
.entry _Z5twicei(.param .u32 x) { ret; }
.entry fixed() .reqntid 64 { ret; }
.entry forever() { .reg .b64 %n; .reg .pred %p; mov.u64 %n, 0; again: add.u64 %n, %n, 1; setp.ne.u64 %p, %n, 0; @%p bra again; ret; }
.entry increment(.param .u64 data) {
  .reg .b64 %a; .reg .b32 %r;
  ld.param.u64 %a, [data]; mov.u32 %r, %tid.x; mad.wide.u32 %a, %r, 4, %a;
  ld.global.u32 %r, [%a]; add.u32 %r, %r, 1; st.global.u32 [%a], %r;
  ret;
}
.entry keep_word(.param .u64 out, .param .u32 x) {
  .reg .b64 %a; .reg .b32 %r;
  ld.param.u64 %a, [out]; ld.param.u32 %r, [x]; st.global.u32 [%a], %r;
  ret;
}
.entry keep_struct(.param .u64 out, .param .align 8 .b8 s[16]) {
  .reg .b64 %a, %x, %y;
  ld.param.u64 %a, [out]; ld.param.u64 %x, [s]; ld.param.u64 %y, [s + 8]; st.global.v2.u64 [%a], {%x, %y};
  ret;
}
.entry read_variables(.param .u64 out) {
  .reg .b64 %a, %p; .reg .b32 %x, %y;
  ld.param.u64 %a, [out]; ld.const.u32 %x, [taps + 4];
  ld.global.u64 %p, [pointer]; ld.global.u32 %y, [%p]; st.global.v2.u32 [%a], {%x, %y};
  ret;
}
)";

// Runs `body`, which follows a `source:` line, and returns the elements of the buffer named `out`.
template <class Element>
std::vector<Element> run_for_out(const std::string& body, const Scratch& scratch = {}, bool functional = true) {
  scratch.write("k.ptx", kSmallKernels);
  const Workload workload = load_workload(scratch.write("w.yaml", "source: k.ptx\n" + body));
  Device device(load_gpu("h100"), {.functional = functional});
  WorkloadRunner runner(device, workload);
  runner.run();
  const std::span<const u8> bytes = runner.contents("out");
  std::vector<Element> elements(bytes.size() / sizeof(Element));
  std::memcpy(elements.data(), bytes.data(), bytes.size());
  return elements;
}

template <class Element>
std::vector<Element> first_values(const std::string& buffer, const Scratch& scratch = {}) {
  return run_for_out<Element>("buffers: {out: {" + buffer + "}}\nlaunches: [{kernel: nothing, grid: 1, block: 1}]",
                              scratch);
}

// The message of the InputError that `action` must throw.
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "it was accepted";
}

}  // namespace warpline::test
