#include <cmath>

#include "sim/source/front_end.h"
#include "test/sim/small_workloads.h"

namespace warpline::test {
namespace {

// Runs with clang alone on PATH, or with whatever this machine has.
Outcome run_source(const Scratch& scratch, const std::string& name, const std::string& source, const std::string& body,
                   bool only_clang = true) {
  scratch.write(name, source);
  const std::string file = scratch.write("w.yaml", "source: '" + name + "'\n" + body);
  std::vector<std::string> command{kExecutable, "run", file, "--functional", "--dump-dir", scratch.path()};
  if (only_clang) {
    make_folder(scratch / "bin");
    std::filesystem::create_symlink(find_clang(), scratch / "bin/clang");
    command.insert(command.begin(), {"env", "PATH=" + scratch / "bin"});
  }
  return run_program(command);
}

TEST_CASE("CUDA compiles with or without a toolkit, whatever its path holds") {
  const Scratch scratch;
  scratch.write("a $(b) é/offset.h", "constexpr int kOffset = 100;");
  const Outcome outcome = run_source(scratch, "a $(b) é/sum; `c`.cu", R"(
    #include <cuda_runtime.h>
    #include <cstdio>
    #include "offset.h"
    __global__ void sum(int* out) {
      int value = threadIdx.x * SCALE;
      for (int lanes = 16; lanes; lanes /= 2) value += __shfl_xor_sync(~0u, value, lanes);
      if (threadIdx.x == 0 && atomicAdd(out, value + kOffset) == 0) printf("first of %d\n", gridDim.x);
    })",
                                     "defines: {SCALE: 2}\nbuffers: {out: {type: s32, count: 1}}\nlaunches: [{kernel: "
                                     "sum, grid: 3, block: 32, args: [out]}]",
                                     GENERATE(true, false));
  REQUIRE_THAT(outcome.errors, Catch::Equals(""));
  CHECK_THAT(outcome.out, Catch::StartsWith("first of 3\n"));
  CHECK(read_elements<s32>(scratch / "out.bin")[0] == 3 * (992 + 100));
}

TEST_CASE("each __local argument of an OpenCL kernel gets shared memory of its own") {
  const Scratch scratch;
  const Outcome outcome = run_source(scratch, "k.cl", R"(
    kernel void mirror(global volatile float* out, local float* a, local float* b) {
      local float c[4];
      const int i = get_local_id(0);
      a[i] = i, b[i] = 10 * i, c[i] = 100 * native_exp2((float)i);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = a[3 - i] + b[3 - i] + c[3 - i];
    })",
                                     "buffers: {out: {type: f32, count: 4}}\nlaunches: [{kernel: mirror, grid: 1, "
                                     "block: 4, args: [out, 16, {local: 16}]}]");
  REQUIRE_THAT(outcome.errors, Catch::Equals(""));
  CHECK(read_elements<float>(scratch / "out.bin") == std::vector<float>{833, 422, 211, 100});
}

TEST_CASE("a compiler's errors reach the user, and a fault names its source line") {
  const std::string launch = "launches: [{kernel: k, grid: 1, block: 1, args: [0]}]";
  const Outcome error = run_source({}, "k.cu", "__global__ void k(int* p) {\n*q = 1; }", launch);
  CHECK(error.status == 2);
  CHECK_THAT(error.errors, Catch::Contains("k.cu:2:2: error") && Catch::Contains("'q'"));
  const Outcome fault = run_source({}, "k.cu", "__global__ void k(int* p) {\n\n*p = 1; }", launch);
  CHECK(fault.status == 1);
  CHECK_THAT(fault.errors, Catch::Contains("k.cu:3"));
}

TEST_CASE("the mathematical functions for clang agree with the host's") {
#define WARPLINE_FUNCTION(expression) {#expression, [](double x) { return expression; }}
  using namespace std;
  const pair<string, double (*)(double)> functions[]{
      WARPLINE_FUNCTION(exp(x)),         WARPLINE_FUNCTION(exp2(x)),      WARPLINE_FUNCTION(expm1(x)),
      WARPLINE_FUNCTION(log(x)),         WARPLINE_FUNCTION(log2(x)),      WARPLINE_FUNCTION(log10(x)),
      WARPLINE_FUNCTION(log1p(x)),       WARPLINE_FUNCTION(sin(x)),       WARPLINE_FUNCTION(cos(x)),
      WARPLINE_FUNCTION(tan(x)),         WARPLINE_FUNCTION(asin(x)),      WARPLINE_FUNCTION(acos(x)),
      WARPLINE_FUNCTION(atan(x)),        WARPLINE_FUNCTION(sinh(x)),      WARPLINE_FUNCTION(cosh(x)),
      WARPLINE_FUNCTION(tanh(x)),        WARPLINE_FUNCTION(asinh(x)),     WARPLINE_FUNCTION(acosh(x)),
      WARPLINE_FUNCTION(atanh(x)),       WARPLINE_FUNCTION(erf(x)),       WARPLINE_FUNCTION(erfc(x)),
      WARPLINE_FUNCTION(cbrt(x)),        WARPLINE_FUNCTION(pow(x, 3)),    WARPLINE_FUNCTION(pow(1.25, x)),
      WARPLINE_FUNCTION(fmod(x, 0.375)), WARPLINE_FUNCTION(atan2(-1, x)), WARPLINE_FUNCTION(hypot(x, 2)),
      WARPLINE_FUNCTION(round(x))};
#undef WARPLINE_FUNCTION
  string source = "template <class T> __device__ void all(T x, double* out) {";
  for (const auto& function : functions) source.append("*out++ = ").append(function.first).append(";");
  source +=
      "}\n__global__ void k(float* in, double* out, int n) { int i = threadIdx.x; all<float>(in[i], out + 2 * i * n);"
      "all<double>(in[i], out + (2 * i + 1) * n); }";
  const Scratch scratch;
  const Outcome outcome = run_source(scratch, "k.cu", source,
                                     "buffers:\n in: {type: f32, values: [0, 1, -1, 1e-9, 0.001, 0.3, -0.5, 0.7, "
                                     "0.999, 1.001, 1.49, 1.51, 2.5, -3.14159, 8, -20, 80, "
                                     "1234.5, 654321, .inf, -.inf, .nan]}\n out: {type: f64, count: 4096}\n"
                                     "launches: [{kernel: k, grid: 1, block: 22, args: [in, out, " +
                                         to_string(size(functions)) + "]}]");
  REQUIRE_THAT(outcome.errors, Catch::Equals(""));
  const vector<double> results = read_elements<double>(scratch / "out.bin");
  size_t next = 0;
  for (const float x : read_elements<float>(scratch / "in.bin")) {
    for (const bool is_single : {true, false}) {
      for (const auto& [name, function] : functions) {
        const auto rounded = [&](double value) { return is_single ? static_cast<float>(value) : value; };
        const double got = rounded(results[next++]), wanted = rounded(function(x));
        INFO(name << " at " << x << (is_single ? " in float: " : " in double: ") << got << ", not " << wanted);
        CHECK((isfinite(wanted) ? abs(got - wanted) <= abs(wanted) * (is_single ? 4e-7 : 1e-13)
               : isnan(wanted)  ? isnan(got)
                                : got == wanted));
      }
    }
  }
}

}  // namespace
}  // namespace warpline::test
