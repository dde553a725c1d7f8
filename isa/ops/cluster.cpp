// Thread block clusters: their barrier, addresses in other blocks, and stores that count on an mbarrier there.
#include "isa/exec/cluster.h"

#include <fmt/format.h>

#include "isa/ops/lanewise.h"
#include "isa/ops/make.h"
#include "isa/ops/memory.h"

namespace warpline::isa {
namespace {

void bind_cluster_barrier(Instruction& in) {
  in.kind = Kind::ClusterBarrier;
  if (!in.has("arrive")) in.add("acquire");
  if (in.has("arrive") && !in.has("relaxed")) in.add("release");
}

// Only the low word of an address changes.
void bind_mapping(Instruction& in) {
  in.execute = lanewise([](u32 address, u32 rank) { return in_block(rank, address); });
}

void read_mapping(Statement& s) {
  s.expect_arguments(3, 3);
  s.read_operands("T = T u32");
  Operands mapped(s.in.src.begin(), s.in.src.end() - 1);
  mapped[0] = s.compute("mapa.u32", {mapped[0], s.in.src.back()});
  s.move(s.in.dst, mapped);
}

void bind_rank(Instruction& in) {
  in.execute = [](const Instruction& self, Warp& warp, LaneMask lanes) {
    for (const u32 lane : Bits(lanes)) warp.row(self.dst[0])[lane] = rank_in(warp.row(self.src[0])[lane], *warp.block);
  };
  in.is_ordered = true;  // it depends on the block, so it cannot be worked out before the launch
}

void read_rank(Statement& s) {
  s.expect_arguments(2, 2);
  s.read_operands("u32 = T");
  s.emit("getctarank.u32", s.in.dst, {s.in.src[0]});
}

// The block's own shared memory has two names: see isa/exec/cluster.h.
void read_own_shared_test(Statement& s) {
  s.expect_arguments(2, 2);
  s.read_operands("pred = u64");
  const Operand own = s.source({.token = {.text = "%cluster_ctarank"}}, Type::U32)[0];
  const Operand top = s.compute("shr.u32", {s.in.src[0], s.literal(kRankShift)});
  const Operand is_plain = s.compute("setp.eq.and.u32", {top, s.literal(0), Operand::always()});
  const Operand is_own = s.compute("setp.eq.or.u32", {top, s.compute("add.u32", {own, s.literal(1)}), is_plain});
  s.emit("setp.eq.and.u32", s.in.dst, {s.in.src[1], s.literal(window_of(Space::Shared)), is_own});
}

// The access and then the count of its bytes, which take the same way and so stay in order.
void read_counted_store(Statement& s) {
  s.expect_arguments(3, 3);
  const char* space = s.in.has("shared::cluster") ? ".shared::cluster" : "";
  const u32 count = vector_size_of(s.in);
  std::string opcode = count > 1 ? fmt::format("st.v{}", count) : "st";
  for (const Modifier operation : {Modifier("add"), {"min"}, {"max"}, {"inc"}, {"dec"}, {"and"}, {"or"}, {"xor"}}) {
    if (s.in.has(operation)) opcode = fmt::format("red.{}", kModifierNames[operation.index]);
  }
  Instruction access = make(fmt::format("{}{}.{}", opcode, space, name_of(s.in.type)), {}, {});
  if (access.bytes > 16) s.fail("st.async moves at most 16 bytes");
  for (const Argument& element : s.elements(s.arguments[1], count)) append(access.src, s.source(element, s.in.type));
  s.set_address(access, s.arguments[0]);
  Instruction completion =
      make(fmt::format("mbarrier.complete_tx.relaxed{}.b64", space), {}, {s.literal(0), s.literal(access.bytes)});
  s.set_address(completion, s.arguments[2]);
  s.emit(std::move(access));
  s.emit(std::move(completion));
}

constexpr auto kClusterForms = std::to_array<Form>({
    {"barrier.cluster arrive [release relaxed] [aligned]", "", Unit::Control, bind_cluster_barrier, nullptr,
     effects::kBarrier},
    {"barrier.cluster.wait [acquire] [aligned]", "", Unit::Control, bind_cluster_barrier, nullptr, effects::kBarrier},
    {"mapa [shared::cluster] <u32 u64>", "", Unit::Integer, bind_mapping, read_mapping},
    {"getctarank [shared::cluster] <u32 u64>", "", Unit::Integer, bind_rank, read_rank},
    {"isspacep shared", "", Unit::Integer, nullptr, read_own_shared_test},
    {"st.async [weak] [cluster] [shared::cluster] mbarrier::complete_tx::bytes [v2 v4] <b32 b64 u32 u64 s32 s64 f32 "
     "f64>",
     "", Unit::Shared, nullptr, read_counted_store},
    {"red.async relaxed cluster [shared::cluster] mbarrier::complete_tx::bytes add <u32 s32 u64 s64>", "", Unit::Shared,
     nullptr, read_counted_store},
    {"red.async relaxed cluster [shared::cluster] mbarrier::complete_tx::bytes (min max) <u32 s32>", "", Unit::Shared,
     nullptr, read_counted_store},
    {"red.async relaxed cluster [shared::cluster] mbarrier::complete_tx::bytes (inc dec) <u32>", "", Unit::Shared,
     nullptr, read_counted_store},
    {"red.async relaxed cluster [shared::cluster] mbarrier::complete_tx::bytes (and or xor) <b32>", "", Unit::Shared,
     nullptr, read_counted_store},
});

}  // namespace

Family cluster_family() { return {"Clusters", kClusterForms}; }

}  // namespace warpline::isa
