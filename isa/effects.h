// What an operation does besides turning its sources into its destinations. Its row in the table says so, and the
// passes that move or remove instructions go by nothing else.
#pragma once

#include "isa/base/types.h"

namespace warpline::isa {

// A set of the things that instructions share, other than their own lane's registers.
using Regions = u8;

namespace region {
constexpr Regions kGlobal = 1, kShared = 2, kLocal = 4;
constexpr Regions kLanes = 8;    // where the warp's other lanes are, and what they offer
constexpr Regions kGroups = 16;  // the groups of asynchronous operations that are in flight
constexpr Regions kMemory = kGlobal | kShared | kLocal, kAll = kMemory | kLanes | kGroups;
constexpr Regions kAddressed = 128;  // only in a row: whatever the instruction's address may point into

// Nothing changes constant memory during a launch, so it is no region.
constexpr Regions of(Space space) {
  return std::array<Regions, 5>{kGlobal, kShared, kLocal, 0, kMemory}[static_cast<size_t>(space)];
}
}  // namespace region

struct Effects {
  // The lanes that must reach the instruction before any carries it out.
  enum class Lanes : u8 { Own, Named, WholeWarp };

  Regions reads = 0, writes = 0;
  Regions fences = 0;  // no use of these moves across it
  Lanes lanes = Lanes::Own;
  bool polls : 1 = false;    // it sees other threads' writes even without a modifier that says so
  bool pauses : 1 = false;   // it is what a loop that waits does between two polls
  bool extends : 1 = false;  // a result narrower than its register is extended to fill it
  // The destinations are the first sources, updated in place some time after it has issued. It is a later instruction,
  // which is `is_ordered`, that waits for them; until then a copy or a spill of one would stall.
  bool accumulates_late : 1 = false;
};

namespace effects {
using enum Effects::Lanes;
constexpr Effects kLoad{.reads = region::kAddressed, .extends = true};
constexpr Effects kStore{.writes = region::kAddressed};
constexpr Effects kUpdate{.reads = region::kAddressed, .writes = region::kAddressed, .polls = true};
constexpr Effects kBarrier{.fences = region::kAll};
constexpr Effects kPause{.fences = region::kAll, .pauses = true};
constexpr Effects kUnknown{.reads = region::kAll, .writes = region::kAll, .fences = region::kAll, .polls = true};
constexpr Effects kExchange{.reads = region::kLanes, .writes = region::kLanes, .lanes = Named};
constexpr Effects kMatrix{.reads = region::kLanes, .lanes = WholeWarp};
constexpr Effects kMatrixLoad{.reads = region::kAddressed | region::kLanes, .lanes = WholeWarp};
constexpr Effects kMatrixStore{.reads = region::kLanes, .writes = region::kAddressed, .lanes = WholeWarp};
}  // namespace effects

}  // namespace warpline::isa
