// Vectors and structures as arguments.
#include "sim/workload/arguments.h"

#include "test/sim/small_workloads.h"

namespace warpline::test {
namespace {

// The bytes of `argument`, for a kernel that makes `loads` from a parameter p.
template <class Element>
std::vector<Element> packed(const std::string& argument, u32 alignment, u32 bytes, const std::string& loads) {
  Device device(load_gpu("h100"), {.functional = true});
  const ModuleHandle module = device.load_module(
      "k.ptx", ".version 7.0\n.target sm_80\n.address_size 64\n.entry k(.param .align " + std::to_string(alignment) +
                   " .b8 p[" + std::to_string(bytes) + "]) {\n.reg .b16 %h; .reg .b32 %r<4>; .reg .b64 %d<2>;\n" +
                   loads + "\nret; }\n.entry other(.param .u32 p) { .reg .b16 %h; ld.param.u8 %h, [p+1]; ret; }");
  u32 shared_bytes = 0;
  NamedExtents extents;
  const std::vector<u8> all = pack_arguments({.arguments = {Yaml::parse(argument, "w.yaml")}}, find_kernel(module, "k"),
                                             {{"table", 0x1000}}, {}, extents, shared_bytes);
  std::vector<Element> elements(all.size() / sizeof(Element));
  std::memcpy(elements.data(), all.data(), all.size());
  return elements;
}

const std::string kFloat4 = "ld.param.v4.f32 {%r0, %r1, %r2, %r3}, [p];";

}  // namespace

TEST_CASE("plain numbers take the types that the kernel loads") {
  CHECK(packed<float>("[1, 2, 3.5, -4]", 16, 16, kFloat4) == std::vector<float>{1, 2, 3.5, -4});
  CHECK(packed<float>("[1, 2, 3]", 16, 16, "ld.param.v2.f32 {%r0, %r1}, [p]; ld.param.f32 %r2, [p + 8];") ==
        std::vector<float>{1, 2, 3, 0});
  CHECK(packed<double>("[1.0, 2]", 16, 16, "ld.param.v2.f64 {%d0, %d1}, [p];") == std::vector<double>{1, 2});
  CHECK(packed<double>("[1, 2]", 16, 16, "ld.param.f64 %d0, [p+8];")[1] == 2);
  CHECK(packed<s64>("[-1, 2]", 16, 16, "ld.param.u64 %d0, [p];") == std::vector<s64>{-1, 2});
  CHECK(packed<s16>("[1, -2]", 4, 4, "ld.param.u16 %h, [p+2];") == std::vector<s16>{1, -2});
  CHECK(packed<float>("2", 4, 4, "ld.param.f32 %r0, [p];") == std::vector<float>{2});
  CHECK(packed<u32>("[7, 2, table]", 8, 24, "ld.param.u32 %r0, [p]; ld.param.f64 %d0, [p+8];") ==
        std::vector<u32>{7, 0, 0, 0x40000000, 0x1000, 0});
}

TEST_CASE("a plain number has 32 bits where the loads say nothing else") {
  CHECK(packed<u32>("[1, 2.0]", 4, 8, "") == std::vector<u32>{1, 0x40000000});
  CHECK(packed<u32>("[1, 2]", 8, 8, "ld.param.u64 %d0, [p];") == std::vector<u32>{1, 2});
  CHECK(packed<u32>("[70000, 2]", 4, 8, "ld.param.u8 %h, [p]; ld.param.u32 %r0, [p+4];") == std::vector<u32>{70000, 2});
}

TEST_CASE("a named type is taken at its word") {
  CHECK(packed<u8>("{u8: [1, 2, 3, 4]}", 4, 4, "ld.param.u32 %r0, [p];") == std::vector<u8>{1, 2, 3, 4});
  CHECK(packed<u32>("[{u32: [1, 2, 3]}, 2]", 16, 16, kFloat4) == std::vector<u32>{1, 2, 3, 0x40000000});
}

TEST_CASE("fields that do not match the kernel's loads are refused") {
  using Catch::Contains;
  CHECK_THAT(refusal_of([] { packed<u8>("[1, 2]", 16, 16, kFloat4); }), Contains("take 8 bytes"));
  CHECK_THAT(refusal_of([] { packed<u8>("[1, 2, 3]", 16, 16, kFloat4); }), Contains("take 12 bytes"));
  CHECK_THAT(refusal_of([] { packed<u8>("[1.0, 2.0]", 16, 16, ""); }), Contains("{f64: [1, 2]}"));
  CHECK_THAT(refusal_of([] { packed<u8>("[1, 2, 3, 4]", 16, 16, "ld.param.f64 %d0, [p+8];"); }),
             Contains("field 3 does not match the f64 that the kernel loads from byte 8"));
}

}  // namespace warpline::test
