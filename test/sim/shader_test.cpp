// Compute shaders, from their source to the values that they leave.
#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "sim/source/shaders.h"
#include "test/sim/examples.h"

namespace warpline::test {
namespace {

using Catch::Contains;
using Words = std::vector<u32>;
using Floats = std::vector<float>;

const std::string kGlsl = "#version 450\n";

Finished run_shader(const std::string& file, const std::string& source, const std::string& yaml,
                    const std::string& gpu = "gtx580") {
  const Scratch scratch;
  scratch.write(file, source);
  return finish(load_workload(scratch.write("w.yaml", "source: " + file + "\n" + yaml)), gpu);
}

// One group, which has the words 0, 1, 2... in `given` and leaves 64 in `results`.
Finished run_group(const std::string& declarations, const std::string& body, u32 threads = 1) {
  return run_shader(
      "s.comp",
      fmt::format(
          "{}{}\nlayout(local_size_x = {}) in; layout(binding = 0) buffer A {{ uint given[]; }};"
          "layout(binding = 1) buffer B {{ uint results[]; }};\nvoid main() {{ uint t = gl_LocalInvocationIndex; {} }}",
          kGlsl, declarations, threads, body),
      "buffers: {a: {type: u32, count: 256, iota: {}}, b: {type: u32, count: 128}}\n"
      "launches: [{kernel: main, grid: 1, args: [a, b]}]");
}

std::string extensions(std::initializer_list<const char*> names) {
  std::string lines;
  for (const char* name : names) lines += fmt::format("#extension GL_{} : require\n", name);
  return lines;
}

// `one` is 1, but the compiler cannot know that.
template <class Expected>
Words evaluate(const std::vector<std::pair<std::string, Expected>>& rows, const std::string& convert) {
  std::string body =
      "int one = int(given[1]); float x = 0.3 * one, y = -2.75 * one; vec3 u = vec3(1, 2, 3) * one, v = vec3(-2, 0.5, "
      "4) * one;"
      "mat3 m = mat3(u, v, vec3(0, 1, 1)); float f; int e; uint c, d;";
  for (size_t i = 0; i < rows.size(); ++i) body += fmt::format("\nresults[{}] = {}({}));", i, convert, rows[i].first);
  return run_group(extensions({"EXT_shader_explicit_arithmetic_types"}), body).elements<u32>("b");
}

TEST_CASE("GLSL's functions of reals give the host's values") {
  const double x = 0.3, y = -2.75;
  const std::vector<std::pair<std::string, double>> rows{
      {"sin(y) + cos(x) * tan(x)", std::sin(y) + std::cos(x) * std::tan(x)},
      {"asin(x)", std::asin(x)},
      {"acos(-x)", std::acos(-x)},
      {"atan(y)", std::atan(y)},
      {"atan(x, y)", std::atan2(x, y)},
      {"atan(y, 3.0 * one)", std::atan2(y, 3)},
      {"atan(0.0 * one, x)", 0},
      {"sinh(y)", std::sinh(y)},
      {"cosh(y) + tanh(x)", std::cosh(y) + std::tanh(x)},
      {"asinh(y)", std::asinh(y)},
      {"acosh(-y) + atanh(x)", std::acosh(-y) + std::atanh(x)},
      {"pow(x, y)", std::pow(x, y)},
      {"exp(y) + log(x)", std::exp(y) + std::log(x)},
      {"exp2(y) + log2(x)", std::exp2(y) + std::log2(x)},
      {"sqrt(x) + inversesqrt(x)", std::sqrt(x) + 1 / std::sqrt(x)},
      {"degrees(x) + radians(y)", x * 180 / std::numbers::pi + y * std::numbers::pi / 180},
      {"floor(y) + 10 * ceil(y) + 100 * trunc(y) + 1000 * round(y)", -3223},
      {"fract(y) + sign(y) + abs(y)", 2},
      {"mod(y, 2.0)", 1.25},
      {"modf(y, f) + 10 * f", -20.75},
      {"frexp(y, e) + e", 2 - 0.6875},
      {"ldexp(y, 5 * one)", -88},
      {"ldexp(ldexp(1.0, 100 * one), -200 * one) * 1e30", std::ldexp(1e30, -100)},
      {"clamp(y, -1.0, x) + min(x, y) + max(x, y)", -1 + x + y},
      {"mix(y, 4.0, x)", y + (4 - y) * x},
      {"step(x, y) + 2 * step(y, x) + smoothstep(0.0, 0.6, x)", 2.5},
      {"fma(x, y, x)", x * y + x},
      {"length(u) + distance(u, v)", std::sqrt(14) + std::sqrt(12.25)},
      {"dot(u, v) + normalize(u).y", 11 + 2 / std::sqrt(14)},
      {"dot(cross(u, v), vec3(1, 10, 100))", 6.5 - 100 + 450},
      {"faceforward(u, u, v).z", -3},
      {"reflect(u, vec3(0, one, 0)).y", -2},
      {"refract(normalize(vec2(one, -1)), vec2(0, 1), 0.5).y", -std::sqrt(0.875)},
      {"determinant(m)", -5.5},
      {"dot((inverse(m) * m)[1], vec3(1, 10, 100))", 10},
      {"(m * u).z + 100 * (u * m).y", 14 + 1100},
      {"transpose(m)[0].y + outerProduct(u, v.xy)[1].z", -0.5},
      {"(mat2x3(u, v) * mat3x2(m))[2].x", -2},
      {"m[one][2 * one] + u[one]", 6},
      {"unpackHalf2x16(packHalf2x16(vec2(x, y))).y", y},
      {"unpackSnorm4x8(uint(0x7F81 * one)).x + unpackUnorm2x16(uint(0x3333 * one)).x", -0.8},
      {"(sqrt(double(2 * one)) - 1.41421356lf) * 1e9lf", (std::numbers::sqrt2 - 1.41421356) * 1e9},
      {"frexp(double(y), e) + ldexp(1.0lf, 3 * one) + e", 10 - 0.6875},
      {"float16_t(2048 * one) + float16_t(one)", 2048},
  };
  const Words results = evaluate(rows, "floatBitsToUint(float");
  for (size_t i = 0; i < rows.size(); ++i) {
    INFO(rows[i].first);
    CHECK(std::bit_cast<float>(results[i]) == Approx(rows[i].second).epsilon(2e-6));
  }
}

TEST_CASE("GLSL's functions of integers and Booleans give exact values") {
  const std::vector<std::pair<std::string, u32>> rows{
      {"-7 * one / 2", -3},
      {"-7 * one % 3", 2},
      {"uint(-7 * one) % 10u", 9},
      {"(-8 * one >> 1) + int(uint(-8 * one) >> 28)", 11},
      {"abs(-5 * one) + sign(-5 * one) + clamp(9 * one, 0, 3)", 7},
      {"min(uint(-one), 4u) + max(-one, -3)", 3},
      {"bitfieldExtract(0xF0 * one, 4, 4)", -1},
      {"bitfieldInsert(0xFFFu, uint(one), 4, 4)", 0xF1F},
      {"bitfieldReverse(uint(one)) + bitCount(7 * one)", 0x80000003},
      {"findLSB(40 * one) + 10 * findMSB(40 * one) + 100 * findMSB(-2 * one)", 53},
      {"findLSB(one - 1)", -1},
      {"uaddCarry(uint(-one), 3u, c) + 10 * c", 12},
      {"usubBorrow(uint(one), 3u, c) + 10 * c", 8},
      {"(umulExtended(uint(-one), 16u, c, d), c)", 15},
      {"packUnorm4x8(vec4(x, y, 2, 0.2 * one))", 0x33FF004C},
      {"packSnorm2x16(vec2(y, 0.25 * one))", 0x20008001},
      {"unpackDouble2x32(double(one)).y", 0x3FF00000},
      {"packDouble2x32(uvec2(0, 0x40080000 * one))", 3},
      {"(int64_t(one) << 40) / 1000000", 1099511},
      {"int(int8_t(100 * one) + int8_t(100)) / 2", -28},
      {"uint16_t(-one) > uint16_t(5)", 1},
      {"pack32(u8vec4(one, 2, 3, 4))", 0x04030201},
      {"int(y)", -2},
      {"any(lessThan(v, vec3(0))) && !all(greaterThan(v, u))", 1},
      {"isnan(sqrt(y)) == isinf(1 / (x - x * one))", 1},
      {"mix(ivec2(1, 2), ivec2(10, 20), lessThan(v.xy, u.yx - 1)).x", 10},
  };
  const Words results = evaluate(rows, "(uint");
  for (size_t i = 0; i < rows.size(); ++i) {
    INFO(rows[i].first);
    CHECK(results[i] == rows[i].second);
  }
}

TEST_CASE("a shader has loops, switches, functions, and arrays of its own") {
  const Words results =
      run_group(
          "const uint primes[4] = {2, 3, 5, 7}; struct Pair { bool odd; uvec2 last; }; uint calls = 0;"
          "uint fibonacci(uint n, out Pair p) { uint a = 0, b = 1; ++calls; if (n == 0) return 99;"
          "  for (uint i = 0; i < n; ++i) { uint c = a + b; a = b; b = c; } p = Pair(a % 2 == 1, uvec2(a, b)); return "
          "a; }",
          "Pair pairs[3]; uint r = fibonacci(given[t], pairs[t % 3]);"
          "switch (t) { case 1: r += 100; case 2: r += 1000; break; case 5: return; default: r += primes[t % 4] * "
          "10000 * calls; }"
          "results[t] = t > 0 && pairs[t % 3].odd ? r + pairs[t % 3].last[t % 2] : r;",
          7)
          .elements<u32>("b");
  CHECK(Words(results.begin(), results.begin() + 7) == Words{20099, 1102, 1002, 70002, 20006, 0, 50008});
}

TEST_CASE("buffers are laid out as their blocks say, and know their length") {
  const Finished run = run_shader(
      "s.comp",
      kGlsl +
          "layout(local_size_x = 1) in; struct S { vec3 p; float w; vec2 q; };"
          "layout(binding = 5, std140) uniform U { float padded[3]; layout(row_major) mat2x3 m; };"
          "layout(binding = 2) readonly buffer A { float first; S items[]; };"
          "layout(binding = 3) buffer Unused { int nothing; };"
          "layout(binding = 7) buffer B { float results[]; }; layout(binding = 7) buffer C { vec4 fours[]; };"
          "layout(push_constant) uniform P { int index; vec3 colour; float unused; mat2 turn; };"
          "void main() { S s = items[index]; results[0] = s.w; results[1] = s.q.y; results[2] = items.length(); "
          "results[3] = padded[index];"
          "  fours[1] = vec4(m[index], colour[index]); results[8] = turn[1].x; }",
      "buffers: {a: {type: f32, count: 47, iota: {}}, b: {type: f32, count: 9}}\n"
      "launches: [{kernel: main, grid: 1, args: [a, a, a, b, 1, [5, 6, 7], 0, [1, 2, 3, 4]]}]");
  CHECK(run.elements<float>("b") == Floats{15, 17, 5, 4, 13, 17, 21, 6, 3});
}

TEST_CASE("push constants can be structures and buffer references, in a file from Windows") {
  const Finished run =
      run_shader("s.COMP",
                 "\xEF\xBB\xBF#version 450\r\n" + extensions({"EXT_buffer_reference"}) +
                     "layout(local_size_x = 1) in; layout(buffer_reference) buffer Reals { vec2 at[]; }; struct S { "
                     "int index; vec2 v; };"
                     "layout(push_constant) uniform P { Reals reals; S s; }; void main() { reals.at[s.index] = s.v; }",
                 "buffers: {b: {type: f32, count: 4}}\nlaunches: [{kernel: main, grid: 1, args: [b, [1, 2, 3]]}]");
  CHECK(run.elements<float>("b") == Floats{0, 0, 2, 3});
}

TEST_CASE("a group's size and its threads' numbers come from the shader") {
  const Finished run = run_shader(
      "s.comp",
      kGlsl +
          "layout(local_size_x = 4, local_size_y = 2, local_size_z = DEPTH) in; layout(binding = 0) buffer B { uint "
          "sums[]; };"
          "shared uint total; void main() { if (gl_LocalInvocationIndex == 0) total = 0; barrier();"
          "  uvec3 g = gl_GlobalInvocationID; atomicAdd(total, g.x + 100 * g.y + 10000 * g.z); memoryBarrierShared(); "
          "barrier();"
          "  if (gl_LocalInvocationIndex == 39) sums[gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x] = "
          "total; }",
      "defines: {DEPTH: 5}\nbuffers: {b: {type: u32, count: 4}}\nlaunches: [{kernel: main, grid: [2, 2], args: [b]}]");
  CHECK(run.launches[0].block == isa::Dim3{4, 2, 5});
  CHECK(run.elements<u32>("b") == Words{802060, 802220, 810060, 810220});
}

TEST_CASE("atomics work on buffers") {
  const Words results =
      run_group("",
                "atomicMax(results[0], t); atomicOr(results[1], 1u << t % 8); atomicXor(results[2], t + 1);"
                "if (atomicCompSwap(results[3], 0, 7) == 0) atomicAdd(results[4], 1); atomicExchange(results[5], 9);",
                40)
          .elements<u32>("b");
  CHECK(Words(results.begin(), results.begin() + 6) == Words{39, 255, 40, 7, 1, 9});
}

TEST_CASE("subgroup operations count only the lanes that are active") {
  const std::string enabled =
      extensions({"KHR_shader_subgroup_arithmetic", "KHR_shader_subgroup_ballot", "KHR_shader_subgroup_vote",
                  "KHR_shader_subgroup_shuffle", "KHR_shader_subgroup_shuffle_relative",
                  "KHR_shader_subgroup_clustered", "KHR_shader_subgroup_quad"});
  const auto is_active = [](u32 t) { return t % 7 != 0 && t % 5 != 2; };
  const auto sum = [&](u32 first, u32 end) {
    u32 total = 0;
    for (u32 t = first; t < end; ++t) total += is_active(t) ? t : 0;
    return total;
  };
  using Expected = std::function<u32(u32)>;
  const std::vector<std::pair<std::string, Expected>> rows{
      {"subgroupAdd(t)", [&](u32 t) { return sum(t / 32 * 32, t / 32 * 32 + 32); }},
      {"subgroupInclusiveAdd(vec2(1, t)).y", [&](u32 t) { return sum(t / 32 * 32, t + 1); }},
      {"subgroupExclusiveAdd(double(t))", [&](u32 t) { return sum(t / 32 * 32, t); }},
      {"subgroupClusteredAdd(t, 8)", [&](u32 t) { return sum(t / 8 * 8, t / 8 * 8 + 8); }},
      {"subgroupMin(10 - int(t)) + 100", [](u32 t) { return t < 32 ? 79 : 49; }},
      {"subgroupBroadcastFirst(t) + uint(subgroupElect())", [](u32 t) { return (t < 32 ? 1 : 33) + (t % 32 == 1); }},
      {"subgroupBallotBitCount(subgroupBallot(t < 6)) + gl_SubgroupID", [](u32 t) { return t < 32 ? 4 : 1; }},
      {"subgroupAny(t == 3) && !subgroupAllEqual(t) && subgroupAnd(t > 0)", [](u32 t) { return t < 32; }},
      {"subgroupShuffle(t, 4)", [](u32 t) { return t / 32 * 32 + 4; }},
  };
  for (const auto& [expression, expected] : rows) {
    INFO(expression);
    Words wanted(128);
    for (u32 t = 0; t < 64; ++t) wanted[t] = is_active(t) ? expected(t) : 0;
    CHECK(run_group(enabled, "if (t % 7 != 0 && t % 5 != 2) results[t] = uint(" + expression + ");", 64)
              .elements<u32>("b") == wanted);
  }
  const Words moved = run_group(enabled,
                                "results[t] = subgroupShuffleXor(t, 4) + 100 * subgroupShuffleUp(t, 2) + 10000 * "
                                "subgroupQuadSwapDiagonal(t);",
                                32)
                          .elements<u32>("b");
  CHECK(moved[9] == 13 + 700 + 100000);
}

TEST_CASE("coherent and volatile buffers go past the L1") {
  const auto l1_hits = [](const std::string& file, const std::string& source) {
    return run_shader(file, source,
                      "buffers: {a: {type: u32, count: 16}, b: {type: u32, count: 65536}}\n"
                      "launches: [{kernel: main, grid: 1024, args: [a, b]}]")["l1.global_load_sector_hits"];
  };
  const auto glsl = [&](const std::string& qualifier) {
    return l1_hits("s.comp", kGlsl + "layout(local_size_x = 64) in; layout(binding = 0) " + qualifier +
                                 " buffer A { uint a[]; }; layout(binding = 1) buffer B { uint b[]; };"
                                 "void main() { b[gl_GlobalInvocationID.x] = a[gl_LocalInvocationID.x % 16]; }");
  };
  CHECK(glsl("") > 0);
  CHECK(glsl("coherent") == 0);
  CHECK(glsl("volatile") == 0);
  const auto hlsl = [&](const std::string& first, const std::string& second) {
    return l1_hits("s.hlsl",
                   "#define FRESH globallycoherent\n" + first + " RWStructuredBuffer<uint> a : register(u0);\n" +
                       second +
                       " RWStructuredBuffer<uint> b : register(u1);\n"
                       "[numthreads(64, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { b[id.x] = a[id.x % 16]; }");
  };
  CHECK(hlsl("FRESH", "") == 0);
  CHECK(hlsl("", "FRESH") > 0);
}

TEST_CASE("an HLSL file has a kernel for each entry point, and its registers go by class") {
  const Finished run = run_shader(
      "s.hlsl",
      "RWStructuredBuffer<int> sums : register(u0); StructuredBuffer<int2> pairs : register(t0); ByteAddressBuffer raw "
      ": register(t1);\n"
      "cbuffer Numbers : register(b0) { int zero, one, two; }; groupshared int tile[4];\n"
      "[numthreads(4, 1, 1)] void Add(uint i : SV_GroupIndex) { tile[i] = pairs[i].x + pairs[i].y; "
      "GroupMemoryBarrierWithGroupSync(); sums[i] = tile[3 - i]; }\n"
      "[numthreads(2, 1, 1)] void Scale(uint3 id : SV_DispatchThreadID) { sums[id.x] *= two; InterlockedAdd(sums[3], "
      "WaveActiveSum(raw.Load(20))); }",
      "buffers: {a: {type: s32, count: 8, iota: {}}, b: {type: s32, count: 4}}\n"
      "launches: [{kernel: Add, grid: 1, args: [a, a, a, b]}, {kernel: Scale, grid: 1, args: [a, a, a, b]}]");
  CHECK(run.elements<u32>("b") == Words{26, 18, 5, 21});
}

TEST_CASE("a shader samples textures, and a later launch sees what it stored in an image") {
  const Finished run = run_shader(
      "s.comp",
      kGlsl +
          "layout(local_size_x = 4, local_size_y = 4) in; layout(binding = 0) uniform sampler2D flat_;"
          "layout(binding = 1) uniform sampler3D volume; layout(binding = 2, rgba8) uniform image2D picture;"
          "layout(binding = 3, r32ui) uniform uimageBuffer counts; layout(binding = 4) buffer B { float results[]; };"
          "layout(binding = 5) uniform sampler2D painted; layout(push_constant) uniform P { int pass; };"
          "void main() { ivec2 p = ivec2(gl_LocalInvocationID.xy); imageAtomicAdd(counts, p.x, 1);"
          "  if (pass == 0) { imageStore(picture, p, vec4(p, 5, 255) / 255); return; }"
          "  results[0] = textureLod(flat_, vec2(0.5), 0).g; results[1] = texelFetch(flat_, ivec2(1, 0), 0).a;"
          "  results[2] = texture(volume, vec3(0.5, 0.25, 0.5)).r; results[3] = textureSize(volume, 0).z + "
          "imageSize(picture).x;"
          "  results[4] = textureGather(flat_, vec2(0.5), 2).x; results[5] = texelFetch(painted, ivec2(2, 1), 0).r * "
          "255;"
          "  results[6] = imageLoad(picture, ivec2(1, 1)).b * 255 + imageLoad(picture, ivec2(3, 0)).b; }",
      "buffers: {a: {type: f32, count: 16, iota: {}}, pixels: {type: u8, count: 24}, counts: {type: u32, count: 3}, b: "
      "{type: f32, count: 7}}\n"
      "textures:\n  flat: {buffer: a, width: 2, height: 2, channels: 4, filter: linear}\n"
      "  volume: {buffer: a, width: 2, height: 2, depth: 4, filter: linear}\n"
      "  picture: {buffer: pixels, width: 3, height: 2, channels: 4, values: normalized}\n  counters: {buffer: "
      "counts}\n"
      "launches: [{kernel: main, grid: 1, args: [flat, volume, picture, counters, b, picture, 0]},"
      "           {kernel: main, grid: 1, args: [flat, volume, picture, counters, b, picture, 1]}]");
  CHECK_THAT(run.elements<float>("b"), Catch::Approx(Floats{7, 7, 6.5, 7, 10, 2, 5}));
  CHECK(run.elements<u32>("pixels")[5] == 0xFF050102);
  CHECK(run.elements<u32>("counts") == Words{8, 8, 8});
}

TEST_CASE("a shader's faults and refusals name its line") {
  CHECK_THROWS_WITH(run_group("", "\nresults[given[200] + t] = 1;"), Contains("s.comp:5") && Contains("out-of-bounds"));
  CHECK_THROWS_WITH(run_group("", "\nresults[0] = missing;"), Contains("s.comp:5") && Contains("missing"));
  CHECK_THROWS_WITH(run_group(extensions({"ARB_shader_clock"}), "\nresults[0] = clock2x32ARB().x;"),
                    Contains("s.comp:6: OpReadClockKHR is not supported"));
  CHECK_THROWS_WITH(run_group("layout(binding = 2) uniform sampler2D many[2];", ""),
                    Contains("an array of resources ('many')"));
  const std::string launch = "launches: [{kernel: main, grid: 1}]";
  CHECK_THROWS_WITH(run_shader("s.hlsl", "[numthreads(1, 1, 1)] void other() {}", launch),
                    Contains("Entry point not found"));
  CHECK_THROWS_WITH(
      run_shader("s.hlsl", "void f(globallycoherent RWBuffer<int> b) {} [numthreads(1, 1, 1)] void main() {}", launch),
      Contains("globallycoherent on 'b'"));
  CHECK_THROWS_WITH(run_shader("s.spv", "not SPIR-V", launch), Contains("could not compile"));
}

TEST_CASE("a fragment shader becomes a function of its inputs") {
  using Kind = isa::spirv::ShaderWord::Kind;
  const Scratch scratch;
  const isa::spirv::GraphicsShader shader = read_graphics_shader(
      scratch.write(
          "s.frag",
          kGlsl +
              "layout(location = 3) flat in vec2 uv; layout(location = 1) out vec2 colour;"
              "layout(push_constant) uniform P { float scale; };"
              "void main() { colour.x = dFdy(uv.x) * scale; if (uv.y > 2.5) discard; colour.y = colour.x + uv.y; }"),
      {}, "shade", 1);
  REQUIRE(shader.inputs.size() == 2);
  CHECK(shader.inputs[1].location == 3);
  CHECK(shader.inputs[1].component == 1);
  CHECK(shader.inputs[1].interpolation == isa::spirv::ShaderWord::Interpolation::Flat);
  REQUIRE(shader.outputs.size() == 3);
  CHECK(shader.outputs[2].kind == Kind::Discarded);
  CHECK(shader.arguments == std::vector{isa::Type::F32});
  const Finished run = run_shader(
      "k.ptx",
      ".version 8.0 .target sm_80 .address_size 64\n" + shader.ptx +
          ".entry k(.param .u64 out) { .reg .b32 t, f, x, y, gone; .reg .b64 a; mov.u32 t, %tid.x; cvt.rn.f32.u32 f, t;"
          "call (x, y, gone), shade, (f, f, 10.0); cvt.rzi.u32.f32 y, y; mad.lo.u32 y, gone, 100, y;"
          "ld.param.u64 a, [out]; mad.wide.u32 a, t, 4, a; st.u32 [a], y; }",
      "buffers: {b: {type: u32, count: 4}}\nlaunches: [{kernel: k, grid: 1, block: 4, args: [b]}]");
  CHECK(run.elements<u32>("b") == Words{20, 21, 22, 100});
}

TEST_CASE("a vertex shader's outputs are listed by location") {
  using Kind = isa::spirv::ShaderWord::Kind;
  const Scratch scratch;
  const isa::spirv::GraphicsShader shader = read_graphics_shader(
      scratch.write(
          "s.vert",
          kGlsl +
              "layout(location = 2) out mat2 m; void main() { gl_Position = vec4(gl_VertexIndex); gl_PointSize = 1; }"),
      {}, "place", 1);
  CHECK(std::ranges::count(shader.outputs, Kind::Position, &isa::spirv::ShaderWord::kind) == 4);
  CHECK(std::ranges::count(shader.outputs, 3U, &isa::spirv::ShaderWord::location) == 2);
  CHECK(shader.inputs.at(0).kind == Kind::VertexIndex);
  CHECK_THROWS_WITH(
      read_graphics_shader(scratch.write("c.vert", kGlsl + "void main() { gl_ClipDistance[0] = 1; }"), {}, "clip", 1),
      Contains("c.vert:2: a built-in output"));
}

}  // namespace
}  // namespace warpline::test
