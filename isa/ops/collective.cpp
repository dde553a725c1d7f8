// Exchanges between the lanes of a warp. Each lane first puts its value in `warp.exchange`, then reads the others'.
#include <algorithm>

#include "isa/ops/lanewise.h"
#include "isa/ops/statement.h"

namespace warpline::isa {
namespace {

void offer_nothing(const Instruction&, Warp&, LaneMask) {}

void offer_value(const Instruction& in, Warp& warp, LaneMask lanes) {
  merge((*warp.exchange)[0], warp.row(in.src[0]), lanes);
  if (words_of(in.type) == 2) merge((*warp.exchange)[1], warp.row(in.src[1]), lanes);
}

// Votes are kept as one mask, in a word of the second row.
void offer_vote(const Instruction& in, Warp& warp, LaneMask lanes) {
  LaneMask& votes = (*warp.exchange)[1][0];
  votes = (votes & ~lanes) | (warp.predicate(in.src[0]) & lanes);
}

LaneMask members_for(const Instruction& in, const Warp& warp, u32 lane) {
  return warp.row(in.src.back())[lane] & warp.flow.alive();
}

enum class Shuffle : u8 { Up, Down, Butterfly, Index };

template <Shuffle kMode>
void shuffle(const Instruction& in, Warp& warp, LaneMask lanes) {
  const Row &offered = (*warp.exchange)[0], &distances = warp.row(in.src[1]), &bounds = warp.row(in.src[2]);
  Row from, values;
  LaneMask in_range = 0;
  for (s32 lane = 0; lane < static_cast<s32>(kWarpLanes); ++lane) {
    const s32 b = distances[lane] & 31, segment = bounds[lane] >> 8 & 31;
    const s32 last = (lane & segment) | (bounds[lane] & 31 & ~segment);
    s32 other = (lane & segment) | (b & ~segment);
    if (kMode == Shuffle::Up) other = lane - b;
    if (kMode == Shuffle::Down) other = lane + b;
    if (kMode == Shuffle::Butterfly) other = lane ^ b;
    const bool valid = kMode == Shuffle::Up ? other >= last : other <= last;
    from[lane] = valid ? other : lane;
    in_range |= all_if(valid) & kLaneBit[lane];
  }
  for (u32 lane = 0; lane < kWarpLanes; ++lane) values[lane] = offered[from[lane]];
  merge(warp.row(in.dst[0]), values, lanes);
  if (in.dst.size() > 1) warp.set_predicate(in.dst[1], in_range, lanes);
}

void vote(const Instruction& in, Warp& warp, LaneMask lanes) {
  const LaneMask votes = (*warp.exchange)[1][0];
  Row ballots;
  LaneMask all = 0, any = 0;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) {
    const LaneMask members = members_for(in, warp, lane);
    ballots[lane] = votes & members;
    all |= all_if(ballots[lane] == members) & kLaneBit[lane];
    any |= all_if(ballots[lane] != 0) & kLaneBit[lane];
  }
  if (in.has("ballot")) return merge(warp.row(in.dst[0]), ballots, lanes);
  warp.set_predicate(in.dst[0], in.has("all") ? all : in.has("any") ? any : all | ~any, lanes);
}

void match(const Instruction& in, Warp& warp, LaneMask lanes) {
  const auto& [low, high] = *warp.exchange;
  const u32 high_bits = all_if(words_of(in.type) == 2);
  LaneMask unanimous = 0;
  for (const u32 lane : Bits(lanes)) {
    const LaneMask members = members_for(in, warp, lane);
    LaneMask same = 0;
    for (u32 other = 0; other < kWarpLanes; ++other) {
      same |= all_if(((low[other] ^ low[lane]) | ((high[other] ^ high[lane]) & high_bits)) == 0) & kLaneBit[other];
    }
    same &= members;
    if (same == members) unanimous |= kLaneBit[lane];
    warp.row(in.dst[0])[lane] = in.has("any") || same == members ? same : 0;
  }
  if (in.dst.size() > 1) warp.set_predicate(in.dst[1], unanimous, lanes);
}

u32 reduce_pair(const Instruction& in, u32 a, u32 b) {
  if (in.has("add")) return a + b;
  if (in.has("and")) return a & b;
  if (in.has("or")) return a | b;
  if (in.has("xor")) return a ^ b;
  const u32 bias = is_signed(in.type) ? kSignBit : 0;
  return ((a ^ bias) < (b ^ bias)) == in.has("min") ? a : b;
}

void reduce(const Instruction& in, Warp& warp, LaneMask lanes) {
  const Row& offered = (*warp.exchange)[0];
  LaneMask reduced = 0;
  u32 total = 0;
  for (const u32 lane : Bits(lanes)) {
    if (const LaneMask members = members_for(in, warp, lane) | kLaneBit[lane]; members != reduced) {
      reduced = members;
      total = offered[std::countr_zero(members)];
      for (const u32 other : Bits(members & (members - 1))) total = reduce_pair(in, total, offered[other]);
    }
    warp.row(in.dst[0])[lane] = total;
  }
}

// The lowest of the members.
void elect(const Instruction& in, Warp& warp, LaneMask lanes) {
  LaneMask leaders = 0;
  for (const u32 lane : Bits(lanes)) {
    const u32 leader = std::countr_zero(members_for(in, warp, lane));
    if (leader == lane) leaders |= kLaneBit[lane];
    warp.row(in.dst[0])[lane] = leader;
  }
  if (in.dst.size() > 1) warp.set_predicate(in.dst[1], leaders, lanes);
}

template <Semantics kOffer, Semantics kExecute>
void bind_collective(Instruction& in) {
  in.kind = Kind::Collective;
  in.inner = Vectorized<kOffer>::best();
  in.execute = Vectorized<kExecute>::best();
}

void bind_shuffle(Instruction& in) {
  if (in.has("up")) bind_collective<offer_value, shuffle<Shuffle::Up>>(in);
  if (in.has("down")) bind_collective<offer_value, shuffle<Shuffle::Down>>(in);
  if (in.has("bfly")) bind_collective<offer_value, shuffle<Shuffle::Butterfly>>(in);
  if (in.has("idx")) bind_collective<offer_value, shuffle<Shuffle::Index>>(in);
}

void bind_active_mask(Instruction& in) {
  in.is_ordered = true;
  in.execute = [](const Instruction& self, Warp& warp, LaneMask lanes) {
    for (const u32 lane : Bits(lanes)) warp.row(self.dst[0])[lane] = lanes;
  };
}

// Before sm_70 there was no .sync: whichever lanes are active take part.
void read_unsynchronised(Statement& s) {
  const bool is_shuffle = s.in.is("shfl");
  s.expect_arguments(is_shuffle ? 4 : 2, is_shuffle ? 4 : 2);
  s.read_operands(is_shuffle ? "T|pred = T u32 u32" : "T = pred");
  s.in.src.push_back(s.compute("activemask.b32", {}));
  s.emit(s.in);
}

constexpr Effects kWarpBarrier{.fences = region::kAll, .lanes = Effects::Lanes::Named};

constexpr auto kCollectiveForms = std::to_array<Form>({
    {"shfl sync (up down bfly idx) <b32>", "T|pred = T u32 u32 b32", Unit::Shared, bind_shuffle, nullptr,
     effects::kExchange},
    {"shfl (up down bfly idx) <b32>", "", Unit::Shared, bind_shuffle, read_unsynchronised, effects::kExchange},
    {"vote sync (all any uni) <pred>", "T = pred b32", Unit::Integer, bind_collective<offer_vote, vote>, nullptr,
     effects::kExchange},
    {"vote sync ballot <b32>", "T = pred b32", Unit::Integer, bind_collective<offer_vote, vote>, nullptr,
     effects::kExchange},
    {"vote (all any uni) <pred>", "", Unit::Integer, bind_collective<offer_vote, vote>, read_unsynchronised,
     effects::kExchange},
    {"vote ballot <b32>", "", Unit::Integer, bind_collective<offer_vote, vote>, read_unsynchronised,
     effects::kExchange},
    {"match (any all) sync <b32 b64>", "b32|pred = T b32", Unit::Shared, bind_collective<offer_value, match>, nullptr,
     effects::kExchange},
    {"redux sync (add min max) <u32 s32>", "T = T b32", Unit::Shared, bind_collective<offer_value, reduce>, nullptr,
     effects::kExchange},
    {"redux sync (and or xor) <b32>", "T = T b32", Unit::Shared, bind_collective<offer_value, reduce>, nullptr,
     effects::kExchange},
    {"elect sync", "b32|pred = b32", Unit::Integer, bind_collective<offer_nothing, elect>, nullptr, effects::kExchange},
    {"bar.warp.sync", "b32", Unit::Control, bind_collective<offer_nothing, offer_nothing>, nullptr, kWarpBarrier},
    {"activemask <b32>", "T =", Unit::Integer, bind_active_mask, nullptr, {.reads = region::kLanes}},
});

}  // namespace

Family collective_family() { return {"Warp-wide operations", kCollectiveForms}; }

}  // namespace warpline::isa
