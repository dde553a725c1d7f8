// Fences: between a thread's accesses, and between the proxies that memory is reached through.
#include "isa/ops/statement.h"

namespace warpline::isa {
namespace {

void bind_fence(Instruction& in) { in.kind = Kind::Fence; }

// These order only what the core itself holds, as a fence of the block does.
void bind_local_fence(Instruction& in) {
  in.kind = Kind::Fence;
  in.space = Space::Shared;
}

void read_map_fence(Statement& s) {
  s.expect_arguments(2, 2);
  s.read_operands("@ #");
  if (s.in.immediate != 128) s.fail(s.arguments[1], "the size must be 128");
  s.in.src.clear();
  s.in.space = Space::Generic;
  s.in.unit = Unit::Memory;
  s.emit(s.in);
}

constexpr auto kFenceForms = std::to_array<Form>({
    {"membar (cta gl sys)", "", Unit::Memory, bind_fence, nullptr, effects::kPause},
    {"membar.proxy alias", "", Unit::Memory, bind_fence, nullptr, effects::kBarrier},
    {"fence [sc acq_rel acquire release] (cta cluster gpu sys)", "", Unit::Memory, bind_fence, nullptr,
     effects::kPause},
    {"fence mbarrier_init release cluster", "", Unit::Memory, bind_local_fence, nullptr, effects::kBarrier},
    {"fence acquire sync_restrict::shared::cluster cluster", "", Unit::Memory, bind_local_fence, nullptr,
     effects::kBarrier},
    {"fence release sync_restrict::shared::cta cluster", "", Unit::Memory, bind_local_fence, nullptr,
     effects::kBarrier},
    {"fence.proxy alias", "", Unit::Memory, bind_fence, nullptr, effects::kBarrier},
    {"fence.proxy async [global]", "", Unit::Memory, bind_fence, nullptr, effects::kBarrier},
    {"fence.proxy async (shared shared::cluster)", "", Unit::Memory, bind_local_fence, nullptr, effects::kBarrier},
    {"fence.proxy async::generic acquire sync_restrict::shared::cluster cluster", "", Unit::Memory, bind_local_fence,
     nullptr, effects::kBarrier},
    {"fence.proxy async::generic release sync_restrict::shared::cta cluster", "", Unit::Memory, bind_local_fence,
     nullptr, effects::kBarrier},
    {"fence.proxy tensormap::generic release (cta cluster gpu sys)", "", Unit::Memory, bind_fence, nullptr,
     effects::kBarrier},
    {"fence.proxy tensormap::generic acquire (cta cluster gpu sys)", "", Unit::Memory, bind_fence, read_map_fence,
     effects::kBarrier},
});

}  // namespace

Family fence_family() { return {"Fences", kFenceForms}; }

}  // namespace warpline::isa
