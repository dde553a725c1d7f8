// The forms of tex, tld4 and txq, on textures that a workload makes.
#include <fmt/format.h>

#include "test/sim/examples.h"

namespace warpline::test {
namespace {

using Words = std::vector<u32>;

// One thread runs `body`, with the texture in %t and bound to `image`, and leaves its results in the vector %v.
// The texture's element number i holds i.
Words sample(const std::string& texture, const std::string& body, const std::string& type = "f32") {
  const Scratch scratch;
  scratch.write("k.ptx",
                ".version 8.5 .target sm_90 .address_size 64 .global .texref image, unbound;"
                ".global .samplerref wrapping = {addr_mode_0 = wrap, addr_mode_1 = clamp_to_border};"
                ".global .samplerref blending = {filter_mode = linear, force_unnormalized_coords = 1};"
                ".entry k(.param .u64 out, .param .texref given) {"
                ".reg .v4 .b32 %v; .reg .b32 %r<4>; .reg .b64 %t, %d; .reg .pred %p;"
                "mov.v4.b32 %v, {0, 0, 0, 0}; mov.u64 %t, given;\n" +
                    body + "\nld.param.u64 %d, [out]; st.global.v4.b32 [%d], %v; }");
  const Workload workload = load_workload(scratch.write(
      "w.yaml", fmt::format("source: k.ptx\n"
                            "buffers: {{out: {{type: u32, count: 4}}, cells: {{type: {}, count: 256, iota: {{}}}}}}\n"
                            "textures: {{image: {{buffer: cells, {}}}}}\n"
                            "launches: [{{kernel: k, grid: 1, block: 1, args: [out, image]}}]\n",
                            type, texture)));
  const Words timed = finish(workload, "gtx580").elements<u32>("out");
  Device device(load_gpu("h100", {}), {.functional = true});
  WorkloadRunner runner(device, workload);
  runner.run();
  CHECK(std::memcmp(runner.contents("out").data(), timed.data(), 16) == 0);
  return timed;
}

Words reals(float x, float y = 0, float z = 0, float w = 1) {
  return {std::bit_cast<u32>(x), std::bit_cast<u32>(y), std::bit_cast<u32>(z), std::bit_cast<u32>(w)};
}

const std::string kSquare = "width: 4, height: 4";

TEST_CASE("a texture is reached by its handle, as a parameter, or through a reference of its name") {
  CHECK(sample("", "tex.1d.v4.f32.s32 %v, [%t, {7}];") == reals(7));
  CHECK(sample("", "tex.1d.v4.f32.s32 %v, [given, {7, 0, 0, 0}];") == reals(7));
  CHECK(sample("channels: 4", "tex.1d.v4.f32.s32 %v, [image, {2}];") == reals(8, 9, 10, 11));
  CHECK(sample("", "mov.u64 %d, image; tex.1d.v4.f32.s32 %v, [%d, {7}];") == reals(7));
  CHECK(sample("values: normalized", "tex.1d.v4.f32.s32 %v, [image, {51}];", "u8") == reals(0.2F));
  CHECK_THROWS_WITH(sample("", "tex.1d.v4.f32.s32 %v, [unbound, {7}];"), Catch::Contains("of the same name"));
}

TEST_CASE("an offset moves a fetch by texels, and has four bits") {
  CHECK(sample(kSquare, "tex.2d.v4.f32.f32 %v, [%t, {1.5, 1.5}], {2, -1};") == reals(3));
  CHECK(sample(kSquare, "mov.u32 %r0, %ntid.x; tex.2d.v4.f32.s32 %v, [%t, {1, 1}], {15, %r0};") == reals(8));
  CHECK(sample(kSquare + ", coordinates: normalized, address: wrap",
               "tex.2d.v4.f32.f32 %v, [%t, {0.9, 0.1}], {1, 1};") == reals(4));
}

TEST_CASE("a gather gives one channel of the four texels that a filter would blend") {
  CHECK(sample(kSquare, "tld4.r.2d.v4.f32.f32 %v, [%t, {2.0, 2.0}];") == reals(9, 10, 6, 5));
  CHECK(sample(kSquare, "tld4.r.2d.v4.f32.f32 %v, [%t, {12.0, 2.0}], {-11, 0};") == reals(8, 9, 5, 4));
  CHECK(sample(kSquare + ", channels: 4", "tld4.b.2d.v4.f32.f32 %v, [%t, {1.0, 1.0}];") == reals(18, 22, 6, 2));
  CHECK(sample(kSquare + ", channels: 4", "tld4.g.2d.v4.u32.f32 %v, [%t, {1.0, 1.0}];", "u16") == Words{17, 21, 5, 1});
  CHECK(sample(kSquare, "tld4.r.2d.v4.f32.f32 %v, [%t, {2.0, 2.0}], 9.0;") == reals(1, 1, 0, 0));
}

TEST_CASE("a layer, or a cube's face, picks one of a texture's images") {
  const std::string layers = kSquare + ", layers: 12";
  CHECK(sample(layers, "tex.a2d.v4.f32.f32 %v, [%t, {2, 1.5, 0.5, 0.0}];") == reals(33));
  CHECK(sample(layers, "tex.a2d.v4.f32.s32 %v, [%t, {99, 0, 1, 0}];") == reals(11 * 16 + 4));
  CHECK(sample("width: 8, height: 1, layers: 3", "tex.a1d.v4.f32.s32 %v, [%t, {1, 3}];") == reals(11));
  CHECK(sample(layers, "tex.cube.v4.f32.f32 %v, [%t, {2.0, 1.5, -1.5, 0.0}];") == reals(3));
  CHECK(sample(layers, "tex.acube.v4.f32.f32 %v, [%t, {1, -0.2, -1.0, 0.2}];") == reals(9 * 16 + 5));
}

TEST_CASE("a volume is filtered between its slices, whatever its texels' size") {
  const std::string volume = kSquare + ", depth: 4";
  CHECK(sample(volume, "tex.3d.v4.f32.s32 %v, [%t, {1, 2, 2, 0}], {0, 0, 1, 0};") == reals(57));
  CHECK(sample(volume + ", address: border", "tex.3d.v4.f32.f32 %v, [%t, {1.5, 1.5, 4.5, 0.0}];") == reals(0));
  CHECK(sample(volume + ", channels: 4, filter: linear", "tex.3d.v4.f32.f32 %v, [%t, {1.0, 1.0, 1.75, 0.0}];") ==
        reals(90, 91, 92, 93));
}

TEST_CASE("a sampler overrides how a texture is filtered and addressed") {
  CHECK(sample(kSquare, "tex.2d.v4.f32.f32 %v, [image, wrapping, {5.5, 1.5}];") == reals(5));
  CHECK(sample(kSquare, "tex.2d.v4.f32.f32 %v, [image, wrapping, {1.5, 5.5}];") == reals(0));
  CHECK(sample(kSquare + ", coordinates: normalized", "tex.2d.v4.f32.f32 %v, [image, blending, {1.0, 1.0}];") ==
        reals(2.5));
}

TEST_CASE("a fetch can give halves, name a level, and say that its texel is resident") {
  CHECK(sample(kSquare + ", channels: 2", "tex.2d.v2.f16x2.s32 {%v.x, %v.y}, [%t, {1, 0}];") ==
        Words{0x42004000, 0x3C000000, 0, 0});
  CHECK(sample(kSquare, "tex.level.2d.v4.f32.f32 %v|%p, [%t, {1.5, 1.5}], 2.0; @!%p trap;") == reals(5));
  CHECK(sample(kSquare, "tex.grad.2d.v4.f32.f32 %v, [%t, {1.5, 1.5}], {1.0, 0.0}, {0.0, 1.0}, {1, 0};") == reals(6));
}

TEST_CASE("a kernel can ask for a texture's shape and a sampler's settings") {
  CHECK(sample("width: 8, height: 2, layers: 3",
               "txq.width.b32 %v.x, [%t]; txq.level.height.b32 %v.y, [image], 0; txq.array_size.b32 %v.z, [given];"
               "txq.channel_data_type.b32 %v.w, [%t];",
               "u16") == Words{8, 2, 3, 0x10DB});
  CHECK(sample(kSquare + ", filter: linear",
               "txq.filter_mode.b32 %v.x, [%t]; txq.addr_mode_1.b32 %v.y, [wrapping]; istypep.texref %p, %t;"
               "selp.u32 %v.z, 1, 0, %p; istypep.samplerref %p, %t; selp.u32 %v.w, 1, 0, %p;") == Words{1, 4, 1, 0});
}

}  // namespace
}  // namespace warpline::test
