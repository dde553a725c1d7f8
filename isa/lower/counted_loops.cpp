#include "isa/lower/counted_loops.h"

#include <algorithm>
#include <cstdlib>

#include "isa/lower/values.h"

namespace warpline::isa::lower {
namespace {

constexpr s64 kLargestStep = 1 << 24;

std::vector<size_t> writes_to(const Code& code, const Operands& words) {
  std::vector<size_t> places;
  for (size_t at = 0; at < code.size(); ++at) {
    if (std::ranges::find_first_of(code[at].dst, words) != code[at].dst.end()) places.push_back(at);
  }
  return places;
}

// Source number `which` of an instruction whose sources are all of its type.
Operands source_of(const Instruction& in, size_t which) {
  const size_t words = words_of(in.type);
  return {in.src.begin() + which * words, in.src.begin() + (which + 1) * words};
}

std::optional<u64> value_of(const Context& context, const Operands& words) {
  const std::optional<u32> low = context.value_of(words[0]), high = words.size() == 2 ? context.value_of(words[1]) : 0;
  return low && high ? std::optional(join_words(*low, *high)) : std::nullopt;
}

}  // namespace

std::optional<Count> find_count(const Context& context, const Code& loop) {
  const Operand guard = loop.back().guard;
  const std::vector<size_t> tests = writes_to(loop, {plain(guard)});
  if (tests.size() != 1) return std::nullopt;
  const Instruction& test = loop[tests[0]];
  const u32 bits = bits_of(test.type);
  if (bits < 32 || !is_integer_op(&test, "setp", bits) || !is_movable(test) || test.dst.size() != 1)
    return std::nullopt;
  if (!test.has("and") || test.src.back() != Operand::always()) return std::nullopt;

  const bool is_swapped = writes_to(loop, source_of(test, 0)).empty();
  Count count{.counter = source_of(test, is_swapped), .bound = source_of(test, !is_swapped), .test = tests[0]};
  const std::vector<size_t> steps = writes_to(loop, count.counter);
  if (steps.size() != 1 || steps[0] > tests[0] || !writes_to(loop, count.bound).empty()) return std::nullopt;
  const Instruction& add = loop[steps[0]];
  if (!is_integer_op(&add, "add", bits) || add.is_guarded()) return std::nullopt;
  if (add.dst != count.counter || source_of(add, 0) != count.counter) return std::nullopt;
  count.step = sign_extend(value_of(context, source_of(add, 1)).value_or(0), bits);
  if (count.step == 0 || count.step > kLargestStep || count.step < -kLargestStep) return std::nullopt;

  const bool is_less = test.has("lt") || test.has("le"), is_greater = test.has("gt") || test.has("ge");
  const bool wants_less = ((count.step > 0) != is_swapped) != guard.negated;
  count.wraps = guard.negated ? test.has("eq") : test.has("ne");
  if (!count.wraps && !(wants_less ? is_less : is_greater)) return std::nullopt;
  count.includes_bound = !count.wraps && (test.has("le") || test.has("ge")) != guard.negated;
  count.type = !count.wraps ? test.type : (bits == 32 ? Type::S32 : Type::S64);
  return count;
}

std::optional<u64> find_turns(const Context& context, const Count& count, const Code& before) {
  Operands start;
  for (const Operand word : count.counter) {
    const std::vector<size_t> writes = writes_to(before, {word});
    if (writes.empty() || !is_copy(before[writes.back()])) return std::nullopt;
    start.push_back(before[writes.back()].src[0]);
  }
  const std::optional<u64> start_bits = value_of(context, start), bound_bits = value_of(context, count.bound);
  if (!start_bits || !bound_bits) return std::nullopt;
  // Well inside the range of every type, nothing overflows.
  const auto is_moderate = [&](s64 value) {
    return value < (1 << 30) && value >= (is_signed(count.type) ? -(1 << 30) : 0);
  };
  const u32 bits = bits_of(count.type);
  const s64 first = sign_extend(*start_bits + count.step, bits), bound = sign_extend(*bound_bits, bits);
  if (!is_moderate(first) || !is_moderate(bound)) return std::nullopt;
  const s64 stride = std::abs(count.step),
            distance = (count.step > 0 ? bound - first : first - bound) + count.includes_bound;
  if (count.wraps && (distance < 0 || distance % stride)) return std::nullopt;
  const auto later_turns = static_cast<s64>(divide_up(std::max<s64>(distance, 0), stride));
  return is_moderate(first + later_turns * count.step) ? std::optional<u64>(1 + later_turns) : std::nullopt;
}

}  // namespace warpline::isa::lower
