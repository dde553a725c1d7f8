#include "sim/explain/profile/bank_passes.h"

#include "arch/policies/bank_rule.h"

namespace warpline::explain {

// A bank rule only counts passes, so each pass takes the lanes that the rule would serve as quickly as one.
std::vector<BankPass> bank_passes(const arch::GpuConfig& config, const isa::Instruction& in, const isa::Access& access,
                                  u32 first_lane) {
  const auto rule = arch::Registry<arch::BankRule>::make(config.shared.bank_rule, config.shared,
                                                         {config, 0, nullptr, nullptr, nullptr});
  bool is_load = in.kind == isa::Kind::Load;
  const auto cost = [&](LaneMask lanes, bool as_load) {
    return rule->passes({access.address, lanes, access.bytes, as_load, in.kind == isa::Kind::Atomic});
  };
  const LaneMask all = access.in(isa::Space::Shared);
  // A few lanes might earn a load's discount that the whole warp does not.
  is_load = is_load && cost(all, true).needed < cost(all, false).needed;

  std::vector<BankPass> passes;
  for (LaneMask served = 0; served != all;) {
    const LaneMask left = all & ~served;
    LaneMask together = left & -left;
    const u32 alone = cost(together, is_load).needed;
    for (const u32 lane : Bits(left)) {
      if (cost(together | kLaneBit[lane], is_load).needed == alone) together |= kLaneBit[lane];
    }
    BankPass& pass = passes.emplace_back();
    pass.is_repeat = served && cost(served | together, is_load).ideal == cost(served, is_load).ideal;
    for (const u32 lane : Bits(together)) pass.lanes.emplace_back(first_lane + lane, access.address[lane]);
    served |= together;
  }
  return passes;
}

}  // namespace warpline::explain
