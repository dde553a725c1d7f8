// GT200: in each pass one word is broadcast, and every other bank serves one lane. Wide accesses go word by word.
#include "arch/policies/bank_rule.h"

namespace warpline::arch {
namespace {

class SingleBroadcast : public BankRule {
 public:
  explicit SingleBroadcast(const Context& shared) : banks_(shared.banks), bank_bytes_(shared.bank_bytes) {}

  Passes passes(const BankAccess& access) const override {
    const u32 group = std::min(kWarpLanes, banks_), words = divide_up(access.bytes, bank_bytes_);
    Passes total;
    for (u32 first = 0; first < kWarpLanes; first += group) {
      LaneMask left = access.lanes & low_bits(group) << first;
      total.ideal += left ? words : 0;
      for (; left; total.needed += words) left = after_one_pass(access, left);
    }
    return total;
  }

 private:
  LaneMask after_one_pass(const BankAccess& access, LaneMask lanes) const {
    const u64 broadcast = access.address[std::countr_zero(lanes)] / bank_bytes_;
    u64 busy = 0;
    for (const u32 lane : Bits(lanes)) {
      const u64 word = access.address[lane] / bank_bytes_, bank = u64{1} << (word & (banks_ - 1));
      if (!(busy & bank) || (word == broadcast && !access.is_atomic)) lanes &= ~kLaneBit[lane];
      busy |= bank;
    }
    return lanes;
  }

  u32 banks_, bank_bytes_;
};

const Registration<BankRule, SingleBroadcast> kSingleBroadcast("single_broadcast");

}  // namespace
}  // namespace warpline::arch
