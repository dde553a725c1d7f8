#include <fmt/format.h>

#include <cmath>
#include <numbers>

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

TEST_CASE("OpenCL has 64-bit atomics, half, and native functions of every width") {
  const Scratch scratch;
  const Outcome outcome = run_source(scratch, "k.cl", R"(
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global long* out, global const half* in) {
      local long least;
      const int i = get_global_id(0);
      least = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atom_add(out, 3000000000L), atom_inc(out + 1), atom_min(&least, -5000000000L * i);
      barrier(CLK_LOCAL_MEM_FENCE);
      atom_cmpxchg(out + 2, 0, least);
      const half4 x = vload4(0, in);
      out[3] = x.w + (half)2046;
      out[4] = convert_long4_sat(sqrt(x * x) + fma(x, x, x)).w + dot(x, x);
      out[5] = as_ushort(convert_half_rtp(2049 * (int)x.y)) - as_ushort(convert_half(2049 * (int)x.y));
      out[6] = native_exp2((float16)x.w).sf + native_powr((float8)x.z, (float8)x.z).s7 + 0.5f;
      out[7] = mad_hi(1 << 30, 8 * (int)x.y, 5) + get_work_dim() + get_global_offset(0);
      out[8] = isless(x, (half4)2).y + isnan(x.x);
    })",
                                     "buffers: {out: {type: s64, count: 9}, in: {type: f16, values: [0, 1, 2, 3]}}\n"
                                     "launches: [{kernel: k, grid: 1, block: 4, args: [out, in]}]");
  REQUIRE_THAT(outcome.errors, Catch::Equals(""));
  CHECK(read_elements<s64>(scratch / "out.bin") ==
        std::vector<s64>{12000000000, 4, -15000000000, 2048, 29, 1, 12, 8, -1});
}

TEST_CASE("OpenCL's __constant arguments lie in constant memory, beside the program's own constants") {
  const auto run = [](const Scratch& scratch, const std::string& count) {
    return run_source(scratch, "k.cl", R"(constant int own[] = {100, 200};
      kernel void k(global int* out, constant int* a, constant int* b) {
        const int i = get_global_id(0);
        out[i] = own[i] + a[i] * b[2 - i];
      })",
                      "buffers: {out: {type: s32, count: 2}, a: {type: s32, values: [3, 5]}, b: {type: s32, iota: {}, "
                      "count: " +
                          count + "}}\nlaunches: [{kernel: k, grid: 1, block: 2, args: [out, a, b]}]");
  };
  const Scratch scratch;
  REQUIRE_THAT(run(scratch, "3").errors, Catch::Equals(""));
  CHECK(read_elements<s32>(scratch / "out.bin") == std::vector<s32>{106, 205});
  CHECK_THAT(run({}, "2").errors, Catch::Contains("out-of-bounds constant load"));
  CHECK_THAT(run({}, "20000").errors, Catch::Contains("buffer 'b' does not fit"));
}

TEST_CASE("OpenCL's printf takes strings and vectors") {
  const Outcome outcome = run_source({}, "k.cl", R"(kernel void k(int n) {
      printf("%s %d %.1v4hlf %v3hhd %.2f %#v2hx %v8ld\n", "say", n, (float4)(1, 2, 3, n), (char3)(1, -2, n), 0.5f,
             (ushort2)(n, 65535), (long8)(-n));
      printf("plain\n");
    })",
                                     "launches: [{kernel: k, grid: 1, block: 1, args: [7]}]");
  REQUIRE_THAT(outcome.errors, Catch::Equals(""));
  CHECK_THAT(outcome.out,
             Catch::StartsWith("say 7 1.0,2.0,3.0,7.0 1,-2,7 0.50 0x7,0xffff -7,-7,-7,-7,-7,-7,-7,-7\nplain\n"));
}

TEST_CASE("an OpenCL kernel's attributes are honoured, or said not to be") {
  const auto run = [](const std::string& attribute, const std::string& block) {
    return run_source({}, "k.cl", "kernel __attribute__((" + attribute + ")) void k() {}",
                      "launches: [{kernel: k, grid: 1, block: " + block + "}]");
  };
  CHECK(run("reqd_work_group_size(8, 2, 1)", "[8, 2]").status == 0);
  CHECK_THAT(run("reqd_work_group_size(8, 2, 1)", "16").errors, Catch::Contains("needs a block of [8, 2, 1]"));
  CHECK_THAT(run("vec_type_hint(float4)", "1").errors, Catch::Contains("vec_type_hint is not modelled"));
}

TEST_CASE("an OpenCL kernel that reads an image is told to use a buffer") {
  const Outcome outcome =
      run_source({}, "k.cl", "kernel void k(read_only image2d_t a, global float4* b) { *b = read_imagef(a, (int2)0); }",
                 "launches: [{kernel: k, grid: 1, block: 1, args: [0, 0]}]");
  CHECK_THAT(outcome.errors, Catch::Contains("images and samplers are not supported"));
}

// What the device has and the host lacks.
long double normcdf(long double x) { return erfcl(-x / sqrtl(2)) / 2; }
long double sinpi(long double x) {
  const long double turn = remainderl(x, 2);
  return sinl(std::numbers::pi_v<long double> * (fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn));
}
long double cospi(long double x) { return sinpi(0.5 - fabsl(remainderl(x, 2))); }
long double inverse_of(long double (*function)(long double), long double y, long double low, long double high) {
  if (!(std::min(function(low), function(high)) < y && y < std::max(function(low), function(high))))
    return y == function(low) ? low * INFINITY : y == function(high) ? high * INFINITY : NAN;
  for (long double middle = 0; middle != low && middle != high; middle = (low + high) / 2) {
    if (function(middle) == y) return middle;
    ((function(middle) < y) == (function(low) < y) ? low : high) = middle;
  }
  return low;
}
long double erfinv(long double y) {
  return fabsl(y) > 0.5 ? copysignl(inverse_of(erfcl, 1 - fabsl(y), -200, 200), y) : inverse_of(erfl, y, -1, 1);
}
long double erfcinv(long double y) { return y > 1 ? erfinv(1 - y) : inverse_of(erfcl, y, -200, 200); }

TEST_CASE("the mathematical functions for clang agree with the host's, over their whole range") {
#define WARPLINE_FUNCTION(expression) {#expression, [](long double x) -> long double { return expression; }}
  using namespace std;
  // clang-format off
  const pair<string, long double (*)(long double)> functions[]{
      WARPLINE_FUNCTION(exp(x)), WARPLINE_FUNCTION(exp2(x)), WARPLINE_FUNCTION(expm1(x)), WARPLINE_FUNCTION(exp10(x)),
      WARPLINE_FUNCTION(log(x)), WARPLINE_FUNCTION(log2(x)), WARPLINE_FUNCTION(log10(x)), WARPLINE_FUNCTION(log1p(x)),
      WARPLINE_FUNCTION(sin(x)), WARPLINE_FUNCTION(cos(x)), WARPLINE_FUNCTION(tan(x)), WARPLINE_FUNCTION(sinpi(x)),
      WARPLINE_FUNCTION(cospi(x)), WARPLINE_FUNCTION(asin(x)), WARPLINE_FUNCTION(acos(x)), WARPLINE_FUNCTION(atan(x)),
      WARPLINE_FUNCTION(sinh(x)), WARPLINE_FUNCTION(cosh(x)), WARPLINE_FUNCTION(tanh(x)), WARPLINE_FUNCTION(asinh(x)),
      WARPLINE_FUNCTION(acosh(x)), WARPLINE_FUNCTION(atanh(x)), WARPLINE_FUNCTION(erf(x)), WARPLINE_FUNCTION(erfc(x)),
      WARPLINE_FUNCTION(erfinv(x)), WARPLINE_FUNCTION(erfcinv(x)), WARPLINE_FUNCTION(normcdf(x)),
      WARPLINE_FUNCTION(tgamma(x)), WARPLINE_FUNCTION(lgamma(x)), WARPLINE_FUNCTION(cbrt(x)),
      WARPLINE_FUNCTION(pow(x, 3)), WARPLINE_FUNCTION(pow(1.25, x)), WARPLINE_FUNCTION(pow(x, -1999.5)),
      WARPLINE_FUNCTION(pow(x, x)), WARPLINE_FUNCTION(fmod(x, 0.375)), WARPLINE_FUNCTION(remainder(x, decltype(x)(0.375))),
      WARPLINE_FUNCTION(atan2(-1, x)), WARPLINE_FUNCTION(atan2(x, -x)), WARPLINE_FUNCTION(hypot(x, 2)),
      WARPLINE_FUNCTION(hypot(x, x)), WARPLINE_FUNCTION(round(x)), WARPLINE_FUNCTION(logb(x)),
      WARPLINE_FUNCTION(ldexp(x, -1040)), WARPLINE_FUNCTION(ldexp(x, 100))};
  // clang-format on
#undef WARPLINE_FUNCTION
  vector<double> inputs{0,    1,   0.001,   0.3, 0.5, 0.7,  0.999, 1.001, 1.49,
                        1.51, 2.5, 3.14159, 8,   20,  26.5, 37.3,  80,    88.9};
  inputs.insert(inputs.end(), {103, 170.5, 710.2, 744, 1234.5, 654321, 1e22, 0x1.6ac5b262ca1ffp849, 1.7e308, 5e-324});
  inputs.insert(inputs.end(), {INFINITY, NAN});
  for (u64 i = 0; i < 150; ++i) {
    const int span = i % 3 == 0 ? 1070 : i % 3 == 1 ? 140 : 10;
    inputs.push_back(
        ldexp(1 + ldexp(split_mix(1, i) >> 12, -52), static_cast<int>(split_mix(2, i) % (2 * span)) - span));
  }
  for (const double x : vector(inputs)) inputs.push_back(-x);

  string source = "template <class T> __device__ void all(T x, double* out) {";
  for (const auto& function : functions) source.append("*out++ = ").append(function.first).append(";");
  source +=
      "}\n__global__ void k(double* in, double* out, int n) { int i = blockIdx.x; all<float>(in[i], out + 2 * i * n);"
      "all<double>(in[i], out + (2 * i + 1) * n); }";
  const Scratch scratch;
  scratch.write("x.bin", {reinterpret_cast<const char*>(inputs.data()), inputs.size() * sizeof(double)});
  const Outcome outcome =
      run_source(scratch, "k.cu", source,
                 fmt::format("buffers: {{in: {{type: f64, file: x.bin}}, out: {{type: f64, count: 65536}}}}\n"
                             "launches: [{{kernel: k, grid: {}, block: 1, args: [in, out, {}]}}]",
                             inputs.size(), size(functions)));
  REQUIRE_THAT(outcome.errors, Catch::Equals(""));
  const vector<double> results = read_elements<double>(scratch / "out.bin");
  size_t next = 0;
  for (const double input : inputs) {
    for (const bool is_single : {true, false}) {
      const auto rounded = [&](long double value) {
        return is_single ? static_cast<float>(value) : static_cast<double>(value);
      };
      for (const auto& [name, function] : functions) {
        const double x = rounded(input), got = rounded(results[next++]), wanted = rounded(function(x));
        const double least = name == "lgamma(x)" ? 1e-14 : is_single ? 3e-45 : 1e-323;
        INFO(name << " at " << x << (is_single ? " in float: " : " in double: ") << got << ", not " << wanted);
        CHECK((isfinite(wanted) ? abs(got - wanted) <= abs(wanted) * (is_single ? 4e-7 : 1e-13) + least
               : isnan(wanted)  ? isnan(got)
                                : got == wanted));
      }
    }
  }
}

}  // namespace
}  // namespace warpline::test
