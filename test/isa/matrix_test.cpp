// Products of seeded random matrices. The digests are of what an H100 gave for the same operands.
#include <fmt/format.h>

#include <catch2/catch.hpp>

#include "isa/base/real_formats.h"
#include "test/isa/run_ptx.h"

namespace warpline::isa::testing {
namespace {

// Small whole numbers, so that no rounding matters.
class RandomWords {
 public:
  u32 next(std::string_view kind) {
    if (kind == "f16" || kind == "bf16") {
      const RealFormat format = format_of(type_named(kind).value());
      const u32 low = format.encode(small());
      return low | format.encode(small()) << 16;
    }
    if (kind == "tf32" || kind == "f32") return std::bit_cast<u32>(small());
    if (kind == "e4m3") return (bits() & 0x8c8c8c8c) | 0x30303030;
    if (kind == "e5m2") return (bits() & 0x82828282) | 0x3c3c3c3c;
    if (kind == "s32") return bits() % 100;
    if (!kind.starts_with("sparse")) return bits();
    u32 word = 0;
    for (u32 shift = 0; shift < 32; shift += 4) {
      word |= (kind == "sparse tf32" ? (bits() & 1 ? 4 : 14) : std::array{4U, 8U, 12U, 9U, 13U, 14U}[bits() % 6])
              << shift;
    }
    return word;
  }

 private:
  u32 bits() { return split_mix(1, count_++) >> 16; }
  float small() { return static_cast<float>(bits() % 9) - 4; }

  u64 count_ = 0;
};

std::string first_registers(char name, u32 count) {
  std::string list;
  for (u32 i = 0; i < count; ++i) list += fmt::format("{}{}{}", i ? "," : "", name, i);
  return "{" + list + "}";
}

// `data` has 4,096 words each of A, B, C and metadata. A thread's registers are 128 words apart.
u32 digest_of(const std::string& code, u32 threads, const std::string& a, const std::string& b, const std::string& c) {
  RandomWords random;
  std::vector<u32> data;
  for (const std::string& kind : {a, b, c, "sparse " + a}) {
    for (u32 i = 0; i < 4096; ++i) data.push_back(random.next(kind));
  }
  std::string body =
      ".reg .b32 a<8>, b<8>, c<8>, d<8>, e; .reg .b64 da, db; mov.u64 %d0, data;"
      "mad.wide.u32 %d0, %t, 4, %d0; ld.u32 e, [%d0+49152];";
  for (u32 i = 0; i < 8; ++i) {
    body += fmt::format("ld.u32 a{0}, [%d0+{1}]; ld.u32 b{0}, [%d0+{2}]; ld.u32 c{0}, [%d0+{3}]; mov.b32 d{0}, 0;", i,
                        512 * i, 16384 + 512 * i, 32768 + 512 * i);
  }
  body +=
      code + "mad.wide.u32 %d1, %t, 32, %out; st.v4.u32 [%d1], {d0,d1,d2,d3}; st.v4.u32 [%d1+16], {d4,d5,d6,d7}; ret;";
  const std::string globals = fmt::format(".global .u32 data[16384] = {{{}}};", fmt::join(data, ","));
  const std::vector<u32> out = run_ptx(body, {.threads = threads, .globals = globals}).out;
  u32 digest = 0;
  for (u32 i = 0; i < 8 * threads; ++i) digest = digest * 31 + out[i];
  return digest;
}

TEST_CASE("Volta's, sub-byte and sparse products are an H100's") {
  using Counts = std::array<u32, 4>;
  const auto [form, a, b, c, counts, selector,
              digest] = GENERATE(table<std::string, std::string, std::string, std::string, Counts, u32, u32>({
      {".m8n8k4.row.col.f16.f16.f16.f16", "f16", "f16", "f16", {4, 2, 2, 4}, 0, 0xddc8d9e0},
      {".m8n8k4.row.col.f32.f16.f16.f16", "f16", "f16", "f16", {8, 2, 2, 4}, 0, 0xdbf40000},
      {".m8n8k4.row.col.f32.f16.f16.f32", "f16", "f16", "f32", {8, 2, 2, 8}, 0, 0x18a80000},
      {".m8n8k4.col.row.f32.f16.f16.f32", "f16", "f16", "f32", {8, 2, 2, 8}, 0, 0xb4ec0000},
      {".m8n8k4.row.row.f32.f16.f16.f32", "f16", "f16", "f32", {8, 2, 2, 8}, 0, 0x83dc0000},
      {".m8n8k4.col.col.f32.f16.f16.f32", "f16", "f16", "f32", {8, 2, 2, 8}, 0, 0x330c0000},
      {".m8n8k32.row.col.s32.s4.u4.s32", "s4", "u4", "s32", {2, 1, 1, 2}, 0, 0x6d3bb302},
      {".m16n8k32.row.col.s32.s4.u4.s32", "s4", "u4", "s32", {4, 2, 1, 4}, 0, 0xf6676ba8},
      {".m16n8k64.row.col.s32.s4.u4.s32", "s4", "u4", "s32", {4, 4, 2, 4}, 0, 0x9609b0d0},
      {".m8n8k128.row.col.s32.b1.b1.s32.and.popc", "b1", "b1", "s32", {2, 1, 1, 2}, 0, 0x6ff24721},
      {".m8n8k128.row.col.s32.b1.b1.s32.xor.popc", "b1", "b1", "s32", {2, 1, 1, 2}, 0, 0x2c3af6ff},
      {".m16n8k128.row.col.s32.b1.b1.s32.and.popc", "b1", "b1", "s32", {4, 2, 1, 4}, 0, 0xd71d0602},
      {".m16n8k128.row.col.s32.b1.b1.s32.xor.popc", "b1", "b1", "s32", {4, 2, 1, 4}, 0, 0xf6814135},
      {".m16n8k256.row.col.s32.b1.b1.s32.and.popc", "b1", "b1", "s32", {4, 4, 2, 4}, 0, 0xacd93888},
      {".m16n8k256.row.col.s32.b1.b1.s32.xor.popc", "b1", "b1", "s32", {4, 4, 2, 4}, 0, 0x9a029689},
      {".sp::ordered_metadata.m16n8k16.row.col.f32.f16.f16.f32", "f16", "f16", "f32", {4, 2, 2, 4}, 3, 0xbc9c0000},
      {".sp::ordered_metadata.m16n8k32.row.col.f32.f16.f16.f32", "f16", "f16", "f32", {4, 4, 4, 4}, 1, 0xc1300000},
      {".sp::ordered_metadata.m16n8k16.row.col.f16.f16.f16.f16", "f16", "f16", "f16", {2, 2, 2, 2}, 3, 0xe71a8440},
      {".sp::ordered_metadata.m16n8k32.row.col.f16.f16.f16.f16", "f16", "f16", "f16", {2, 4, 4, 2}, 1, 0xefa38b60},
      {".sp::ordered_metadata.m16n8k16.row.col.f32.bf16.bf16.f32", "bf16", "bf16", "f32", {4, 2, 2, 4}, 3, 0xbc9c0000},
      {".sp::ordered_metadata.m16n8k32.row.col.f32.bf16.bf16.f32", "bf16", "bf16", "f32", {4, 4, 4, 4}, 1, 0xc1300000},
      {".sp::ordered_metadata.m16n8k8.row.col.f32.tf32.tf32.f32", "tf32", "tf32", "f32", {4, 2, 2, 4}, 3, 0xbff00000},
      {".sp::ordered_metadata.m16n8k16.row.col.f32.tf32.tf32.f32", "tf32", "tf32", "f32", {4, 4, 4, 4}, 1, 0x75ce0000},
      {".sp::ordered_metadata.m16n8k32.row.col.s32.s8.u8.s32", "s8", "u8", "s32", {4, 2, 2, 4}, 1, 0xefd433f8},
      {".sp.m16n8k64.row.col.s32.s8.u8.s32", "s8", "u8", "s32", {4, 4, 4, 4}, 0, 0x1bae5167},
      {".sp::ordered_metadata.m16n8k64.row.col.s32.s4.u4.s32", "s4", "u4", "s32", {4, 2, 2, 4}, 1, 0x34960999},
      {".sp.m16n8k128.row.col.s32.s4.u4.s32", "s4", "u4", "s32", {4, 4, 4, 4}, 0, 0xfa793266},
      {".sp.m16n8k64.row.col.f32.e4m3.e5m2.f32", "e4m3", "e5m2", "f32", {4, 4, 4, 4}, 0, 0x71440000},
  }));
  CAPTURE(form);
  const std::string code =
      fmt::format("mma.sync.aligned{} {}, {}, {}, {}{};", form, first_registers('d', counts[0]),
                  first_registers('a', counts[1]), first_registers('b', counts[2]), first_registers('c', counts[3]),
                  form.starts_with(".sp") ? fmt::format(", e, {}", selector) : "");
  CHECK(digest_of(code, 32, a, b, c) == digest);
}

TEST_CASE("a warpgroup's products are an H100's, in every layout of shared memory") {
  const auto [form, operands, type, sum, swizzle, digest] =
      GENERATE(table<std::string, std::string, std::string, std::string, u64, u32>({
          {".m64n16k256.s32.b1.b1.and.popc", "da,db,1", "b1", "s32", 1, 0x74c6128e},
          {".m64n16k256.s32.b1.b1.and.popc", "{a0,a1,a2,a3},db,1", "b1", "s32", 0, 0x9407d458},
          {".sp.m64n16k32.f32.f16.f16", "da,db,e,0,1,1,1,0,0", "f16", "f32", 0, 0xd81e0000},
          {".sp.m64n16k32.f32.f16.f16", "da,db,e,1,1,1,1,0,1", "f16", "f32", 0, 0x24ee0000},
          {".sp.m64n16k32.f32.f16.f16", "da,db,e,0,1,1,1,0,0", "f16", "f32", 3, 0xab9a0000},
          {".sp.m64n16k32.f32.f16.f16", "da,db,e,1,1,1,1,0,1", "f16", "f32", 3, 0x49de0000},
          {".sp.m64n16k32.f32.f16.f16", "da,db,e,0,1,1,1,0,0", "f16", "f32", 2, 0x9e700000},
          {".sp.m64n16k32.f32.f16.f16", "da,db,e,1,1,1,1,0,1", "f16", "f32", 2, 0x0e9a0000},
          {".sp.m64n16k32.f32.f16.f16", "da,db,e,0,1,1,1,0,0", "f16", "f32", 1, 0x65800000},
          {".sp.m64n16k32.f32.f16.f16", "da,db,e,1,1,1,1,0,1", "f16", "f32", 1, 0xea2a0000},
          {".sp.m64n16k32.f32.f16.f16", "{a0,a1,a2,a3},db,e,0,1,1,1,0", "f16", "f32", 1, 0xd05c0000},
          {".sp.m64n16k16.f32.tf32.tf32", "da,db,e,1,1,1,1", "tf32", "f32", 1, 0xa1640000},
          {".sp.m64n16k64.s32.s8.s8", "da,db,e,0,1", "s8", "s32", 1, 0x4413493c},
          {".sp.m64n16k64.f32.e4m3.e4m3", "{a0,a1,a2,a3},db,e,0,1,1,1", "e4m3", "f32", 1, 0x37e60000},
      }));
  CAPTURE(form, operands, swizzle);
  std::string code =
      ".shared .align 1024 .b8 tiles[32768]; shl.b32 %r1, %t, 2; COPY: ld.u32 %r2, [%d0]; st.shared.u32 [%r1], %r2;"
      "add.u64 %d0, %d0, 512; add.u32 %r1, %r1, 512; setp.lt.u32 %p0, %r1, 32768; @%p0 bra COPY; bar.sync 0;";
  for (u32 i = 0; i < 8; ++i) code += fmt::format("mov.b32 d{0}, c{0};", i);
  code += fmt::format(
      "mov.b64 da, 0x4000004000010000; mov.b64 db, {:#x}; wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned{} {}, {}; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;",
      swizzle << 62 | 0x4000800400, form, first_registers('d', 8), operands);
  CHECK(digest_of(code, 128, type, type, sum) == digest);
}

TEST_CASE("wgmma cuts its terms and their sum towards zero") {
  // Every element of A is `a`, and of B `b`; there are 16 products.
  const auto [a, b, c, sum] = GENERATE(table<u32, u32, float, u32>({
      {0x3c00, 0x3c00, 0.5F, std::bit_cast<u32>(16.5F)},
      {0x3c00, 0x3e00, 0x1p27F, std::bit_cast<u32>(0x1p27F)},       // each 1.5 is below the last bit that is kept
      {0x3c00, 0x3f00, 0x1p25F, std::bit_cast<u32>(0x1p25F + 16)},  // each 1.75 becomes 1
      {0x7c00, 0x0000, 1.0F, 0x7fffffff},
      {0x7c00, 0xbc00, 1.0F, 0xff800000},
  }));
  const std::string body = fmt::format(
      ".shared .align 128 .b8 tile[256]; and.b32 %r1, %t, 63; shl.b32 %r1, %r1, 2; st.shared.u32 [%r1], {}; bar.sync 0;"
      "mov.b32 %r0, {}; mov.b32 %r4, {}; mov.b64 %d0, 0x80000; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16"
      "{{%r0, %r1, %r2, %r3}}, {{%r4, %r4, %r4, %r4}}, %d0, 1, 1, 1, 0;",
      b * 0x10001, std::bit_cast<u32>(c), a * 0x10001);
  CHECK(run_ptx(body, {128}).out[77] == sum);
}

}  // namespace
}  // namespace warpline::isa::testing
