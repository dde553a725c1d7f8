// The rules under which any number of lanes can share a word.
#include "arch/policies/bank_rule.h"
#include "isa/base/vectorized.h"

namespace warpline::arch {
namespace {

constexpr u32 kMaxBanks = 64;

// The most distinct units that `lanes` want from one bank, where a unit is `address >> shift` and a bank holds every
// `banks`th. Lanes that want the same unit are served together unless they take turns.
u32 deepest_bank(const BankAccess& access, LaneMask lanes, u32 shift, u32 banks, u32 row_shift) {
  Row units;
  u64 used = 0;
  u32 lowest = ~0U, highest = 0;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) {
    const auto address = static_cast<u32>(access.address[lane]);
    const u32 active = all_if((lanes & kLaneBit[lane]) != 0), row = address >> row_shift;
    units[lane] = row * banks + (address >> shift & (banks - 1));
    lowest = std::min(lowest, row | ~active);
    highest = std::max(highest, row & active);
  }
  if (lowest == highest && !access.is_atomic) return 1;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) used |= u64{lanes >> lane & 1} << (units[lane] & (banks - 1));
  if (std::popcount(used) == std::popcount(lanes)) return 1;

  std::array<u8, kMaxBanks> depth{};
  for (const u32 lane : Bits(access.is_atomic ? lanes : first_of_each(units, lanes)))
    ++depth[units[lane] & (banks - 1)];
  u8 deepest = 0;
  for (const u8 count : depth) deepest = std::max(deepest, count);
  return deepest;
}

// Fermi and later, and AMD. Wide accesses go a part of the warp at a time.
class Broadcast : public BankRule {
 public:
  explicit Broadcast(const Context& shared) : banks_(shared.banks), bank_bytes_(shared.bank_bytes) {}

  Passes passes(const BankAccess& access) const override {
    const u32 row_bytes = banks_ * bank_bytes_, unit = std::max(access.bytes, 4U);
    const u32 banks = std::clamp(row_bytes / unit, 1U, banks_);
    const u32 group = std::min(kWarpLanes, banks * group_factor(access));
    Passes total;
    for (u32 first = 0; first < kWarpLanes; first += group) {
      const LaneMask lanes = access.lanes & low_bits(group) << first;
      if (!lanes) continue;
      total.needed +=
          vectorized<deepest_bank>(access, lanes, std::countr_zero(unit), banks, std::countr_zero(row_bytes));
      ++total.ideal;
    }
    return total;
  }

 private:
  virtual u32 group_factor(const BankAccess&) const { return 1; }

  u32 banks_, bank_bytes_;
};

// Volta and later: a wide load takes half the groups if neighbouring lanes read the same address.
class Paired : public Broadcast {
 public:
  using Broadcast::Broadcast;

 private:
  static bool matches_neighbour(const BankAccess& access, u32 distance) {
    for (const u32 lane : Bits(access.lanes)) {
      const u32 other = lane ^ distance;
      if ((access.lanes & kLaneBit[other]) && access.address[lane] != access.address[other]) return false;
    }
    return true;
  }
  u32 group_factor(const BankAccess& access) const override {
    return access.bytes > 4 && access.is_load && (matches_neighbour(access, 1) || matches_neighbour(access, 2)) ? 2 : 1;
  }
};

const Registration<BankRule, Broadcast> kBroadcast("broadcast");
const Registration<BankRule, Paired> kPaired("paired");

}  // namespace
}  // namespace warpline::arch
