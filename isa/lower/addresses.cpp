#include "isa/lower/addresses.h"

#include <cstdlib>

namespace warpline::isa::lower {
namespace {

constexpr s64 kLargestOffset = (1 << 23) - 1;
constexpr u32 kDeepestSearch = 4;

// The sum of the constant terms of a 32-bit value.
u32 constant_part(const Values& values, Operand word, u32 depth) {
  if (const std::optional<u32> value = values.context.value_of(word)) return *value;
  const Instruction* in = depth ? values.producer(word) : nullptr;
  const auto part = [&](u32 source) { return constant_part(values, in->src[source], depth - 1); };
  if (is_integer_op(in, "add", 32)) return part(0) + part(1);
  if (is_integer_op(in, "sub", 32)) return part(0) - part(1);
  const std::optional<u32> scale = in && in->src.size() >= 2 ? values.context.value_of(in->src[1]) : std::nullopt;
  if (scale && is_integer_op(in, "shl", 32) && *scale < 32) return part(0) << *scale;
  if (scale && is_integer_op(in, "mul", 32)) return part(0) * *scale;
  if (scale && is_integer_op(in, "mad", 32)) return part(0) * *scale + part(2);
  return 0;
}

// The value less its constant part. Neighbouring accesses come to share this.
Operand variable_part(Values& values, Operand word, u32 depth) {
  if (constant_part(values, word, depth) == 0) return word;
  if (word.is_constant()) return values.context.literal(0);
  const Instruction& in = *values.producer(word);
  const auto part = [&](u32 source) { return variable_part(values, in.src[source], depth - 1); };
  if (in.is("add") || in.is("sub")) return values.emit(in.is("add") ? "add.u32" : "sub.u32", {part(0), part(1)});
  if (in.is("mad")) return values.emit("mad.lo.u32", {part(0), in.src[1], part(2)});
  return values.emit(in.is("shl") ? "shl.b32" : "mul.lo.u32", {part(0), in.src[1]});
}

using Pair = std::array<Operand, 2>;

// The same two for a 64-bit value. A large constant is the address of a variable, not an offset.
u64 constant_part(const Values& values, Pair pair, u32 depth) {
  if (const std::optional<u64> value = values.value_of(pair[0], pair[1])) {
    return *value + kLargestOffset <= 2 * kLargestOffset ? *value : 0;
  }
  const Instruction* in = depth ? values.producer(pair[0], pair[1]) : nullptr;
  const auto part = [&](u32 first) {
    return constant_part(values, Pair{in->src[first], in->src[first + 1]}, depth - 1);
  };
  return is_integer_op(in, "add", 64) ? part(0) + part(2) : 0;
}

Pair variable_part(Values& values, Pair pair, u32 depth) {
  if (constant_part(values, pair, depth) == 0) return pair;
  if (pair[0].is_constant()) return {values.context.literal(0), values.context.literal(0)};
  const Operands& terms = values.producer(pair[0], pair[1])->src;
  const Pair a = variable_part(values, Pair{terms[0], terms[1]}, depth - 1);
  const Pair b = variable_part(values, Pair{terms[2], terms[3]}, depth - 1);
  const Operands sum = values.emit("add.u64", 2, {a[0], a[1], b[0], b[1]});
  return {sum[0], sum[1]};
}

}  // namespace

void fold_offset(Values& values, Instruction& in) {
  const auto take = [&](s64 offset) {
    const bool fits =
        offset >= -kLargestOffset && offset <= kLargestOffset && std::abs(in.immediate + offset) <= kLargestOffset;
    if (fits) in.immediate += offset;
    return fits;
  };
  if (in.space != Space::Global && in.space != Space::Generic) {
    if (take(static_cast<s32>(constant_part(values, in.src[0], kDeepestSearch)))) {
      in.src[0] = variable_part(values, in.src[0], kDeepestSearch);
    }
    const Instruction* frame = values.producer(in.src[0]);
    if (frame && frame->is("frame") && in.space == Space::Local && !in.in_frame) {
      in.src[0] = frame->src[0];
      in.in_frame = true;
    }
    return;
  }
  const Pair address{in.src[0], in.src[1]};
  if (take(static_cast<s64>(constant_part(values, address, kDeepestSearch)))) {
    std::ranges::copy(variable_part(values, address, kDeepestSearch), in.src.begin());
  }
}

bool fold_constant_load(Values& values, const Instruction& in) {
  KernelInfo& kernel = values.context.kernel;
  const std::optional<u32> base = values.context.value_of(in.src[0]);
  if (!base || !values.owns_results(in)) return false;
  const u32 address = *base + in.immediate;
  const u64 end = address >= kParameterBase ? kParameterBase + kernel.definition->bytes : kernel.module->constant_bytes;
  if (bits_of(in.type) < 32 || address % in.bytes || u64{address} + in.bytes > end) return false;
  Operands words;
  for (u32 word = 0; word < in.dst.size(); ++word) {
    words.push_back(kernel.constants.add({Constant::Source::ConstantSpace, address + 4 * word}));
  }
  return values.set(in, words);
}

}  // namespace warpline::isa::lower
