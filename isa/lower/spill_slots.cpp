#include "isa/lower/spill_slots.h"

#include <algorithm>
#include <map>
#include <set>

#include "isa/exec/warp.h"

namespace warpline::isa::lower {
namespace {

// A transfer that does not have its offset yet names its variable, counting down from -1.
bool awaits_slot(const Instruction& in) { return in.is_spill && in.immediate < 0; }
u32 variable_of(const Instruction& in) { return ~in.immediate; }

Operands words_moved_by(const Instruction& spill) {
  return spill.kind == Kind::Load ? spill.dst : Operands(spill.src.begin() + 2, spill.src.end());
}

void find_own_word(const Instruction& in, Warp& warp, LaneMask lanes) {
  for (const u32 lane : Bits(lanes)) warp.row(in.dst[0])[lane] = 4 * (warp.index * kWarpLanes + lane);
}

}  // namespace

SpillSlots::SpillSlots(const Context& context, const Liveness& liveness)
    : context_(context), lives_(context.function.variable_count) {
  u32 time = 0;
  const auto note = [&](u32 variable) {
    lives_[variable].begin = std::min(lives_[variable].begin, time);
    lives_[variable].end = time;
  };
  for (u32 block = 0; block < liveness.in.size(); ++block) {
    std::ranges::for_each(liveness.in[block], note);
    for (const Instruction& in : context.function.blocks[block].code) {
      ++time;
      for_each_variable(in, [&](Operand operand) { note(operand.index); });
      pair_up(in);
    }
    std::ranges::for_each(liveness.out[block], note);
  }
}

// ptxas keeps reals and loaded values whole, but treats the words of a 64-bit integer sum apart.
void SpillSlots::pair_up(const Instruction& in) {
  if (bits_of(in.type) != 64 || (is_integer(in.type) && !in.is_access())) return;
  for (size_t word = 0; word + 1 < in.dst.size(); word += 2) {
    const Operand low = in.dst[word], high = in.dst[word + 1];
    if (!context_.is_vector(low) || !context_.is_vector(high) || mate_of(low.index) || mate_of(high.index)) continue;
    lives_[low.index].mate = high.index;
    lives_[high.index].mate = low.index;
    lives_[high.index].is_high = true;
  }
}

Instruction SpillSlots::transfer(Kind kind, u32 variable, Operand name) {
  Life& life = lives_[variable];
  lives_[life.is_high ? life.mate : variable].is_spilled = true;
  Instruction in = make_spill(kind, {name}, 0, context_.kernel.constants);
  in.immediate = ~s64{variable};
  return in;
}

void SpillSlots::choose_offsets() {
  std::vector<Life*> order;
  for (Life& life : lives_) {
    if (!life.is_spilled) continue;
    if (life.mate) life.begin = std::min(life.begin, lives_[life.mate].begin);
    if (life.mate) life.end = std::max(life.end, lives_[life.mate].end);
    order.push_back(&life);
  }
  std::ranges::stable_sort(order, {}, &Life::begin);
  std::array<std::multimap<u32, u32>, 2> slots;  // of one word and of two: until when each is taken, and its offset
  for (Life* life : order) {
    std::multimap<u32, u32>& taken = slots[life->mate != 0];
    const u32 bytes = life->mate ? 8 : 4;
    const bool reuses = !taken.empty() && taken.begin()->first < life->begin;
    life->offset = reuses ? taken.extract(taken.begin()).mapped() : context_.function.reserve_frame(bytes, bytes);
    taken.emplace(life->end, life->offset);
    if (life->mate) lives_[life->mate].offset = life->offset + 4;
  }
}

void SpillSlots::join_pairs(BasicBlock& block) const {
  Code& code = block.code;
  for (size_t at = 0; at + 1 < code.size(); ++at) {
    Instruction &first = code[at], &second = code[at + 1];
    if (!awaits_slot(first) || !awaits_slot(second) || first.kind != second.kind) continue;
    if (mate_of(variable_of(first)) != variable_of(second)) continue;
    const bool is_swapped = lives_[variable_of(first)].is_high;
    const Instruction &low = is_swapped ? second : first, &high = is_swapped ? first : second;
    replace(first, make_spill(first.kind, {words_moved_by(low)[0], words_moved_by(high)[0]},
                              lives_[variable_of(low)].offset, context_.kernel.constants));
    retire(second);
  }
  sweep(block);
}

void SpillSlots::assign() {
  choose_offsets();
  for (BasicBlock& block : context_.function.blocks) {
    join_pairs(block);
    for (Instruction& in : block.code) {
      if (awaits_slot(in)) in.immediate = lives_[variable_of(in)].offset;
    }
  }
}

// The first slots move, as many as fit. Each becomes an array with a word for every thread that the block may have.
void move_spills_to_shared(Context& context, u32 free_register) {
  constexpr u32 kLargestBlock = 1024, kMostBytes = 48 << 10, kMostSlots = 20;
  KernelInfo& kernel = context.kernel;
  // Dynamic shared memory has been placed by now, and ptxas does not allow the two together.
  if (std::ranges::count(kernel.constants.all(), Constant::Source::DynamicSharedBase, &Constant::source)) return;
  const FunctionDefinition& definition = *kernel.definition;
  const u64 bound = definition.required_block ? definition.required_block->volume() : definition.max_threads;
  const u32 stride = 4 * round_up(bound ? bound : kLargestBlock, kWarpLanes);
  const u32 start = round_up(kernel.static_shared_bytes, 4);
  const u32 room = std::min(kMostSlots, (kMostBytes - std::min(start, kMostBytes)) / stride);

  std::set<s64> offsets;
  for_each_instruction(context.function, [&](const Instruction& in) {
    for (u32 byte = 0; in.is_spill && byte < in.bytes; byte += 4) offsets.insert(in.immediate + byte);
  });
  std::map<s64, u32> addresses;
  for (const s64 offset : offsets) {
    if (addresses.size() < room) addresses.emplace(offset, start + addresses.size() * stride);
  }
  if (addresses.empty()) return;
  kernel.static_shared_bytes = start + addresses.size() * stride;

  const Operand zero = context.literal(0), base{.bank = Operand::Bank::Register, .index = free_register};
  for (BasicBlock& block : context.function.blocks) {
    for (Instruction& in : std::exchange(block.code, {})) {
      if (!in.is_spill || !addresses.contains(in.immediate)) {
        block.code.push_back(std::move(in));
        continue;
      }
      for (s64 offset = in.immediate; const Operand word : words_moved_by(in)) {
        Instruction moved = make_spill(in.kind, {word}, offset, kernel.constants);
        if (const auto address = addresses.find(offset); address != addresses.end()) {
          moved = in.kind == Kind::Load ? make("ld.shared.b32", {word}, {base, zero})
                                        : make("st.shared.b32", {}, {base, zero, word});
          moved.immediate = address->second;
        }
        moved.ptx_count = std::exchange(in.ptx_count, 0);
        block.code.push_back(caused_by(in, std::move(moved)));
        offset += 4;
      }
    }
  }
  Code& entry = context.function.blocks[0].code;
  entry.insert(entry.begin(), make_step("own_word", Unit::SpecialRegister, {base}))->execute = find_own_word;
}

}  // namespace warpline::isa::lower
