// Turns a function of one lane's values into an instruction's semantics: `lanewise([](u32 a, u32 b) { return a + b;
// })`.
//
// The function's parameters say how sources are read: bool is a predicate, and a 64-bit type takes two operands. A
// first parameter `const Instruction&` receives the instruction. A pair of results goes to successive destinations.
#pragma once

#include <tuple>
#include <utility>

#include "isa/base/vectorized.h"
#include "isa/exec/warp.h"

namespace warpline::isa {

constexpr u32 kSignBit = 1U << 31;

namespace lane_io {

template <class T>
constexpr size_t kOperandCount = sizeof(T) == 8 ? 2 : 1;
template <>
inline constexpr size_t kOperandCount<const Instruction&> = 0;

template <class T>
struct Source {
  Source(const Instruction& in, const Warp& warp, size_t at)
      : low(warp.row(in.src[at]).data()), high(warp.row(in.src[at + kOperandCount<T> - 1]).data()) {
    const Operand top = in.src[at + kOperandCount<T> - 1];
    keep = ~(u32{top.absolute} << 31);
    flip = u32{top.negated} << 31;
  }
  T operator[](u32 lane) const {
    if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>((low[lane] & keep) ^ flip);
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(join_words(low[lane], (high[lane] & keep) ^ flip));
    } else if constexpr (sizeof(T) == 8) {
      return static_cast<T>(join_words(low[lane], high[lane]));
    } else {
      return static_cast<T>(low[lane]);
    }
  }
  const u32 *low, *high;
  u32 keep, flip;
};

template <>
struct Source<bool> {
  Source(const Instruction& in, const Warp& warp, size_t at) : mask(warp.predicate(in.src[at])) {}
  bool operator[](u32 lane) const { return (mask & kLaneBit[lane]) != 0; }
  LaneMask mask;
};

template <>
struct Source<const Instruction&> {
  Source(const Instruction& in, const Warp&, size_t) : instruction(in) {}
  const Instruction& operator[](u32) const { return instruction; }
  const Instruction& instruction;
};

// Results wait here until every source has been read.
template <class T>
struct Result {
  void set(u32 lane, T value) {
    if constexpr (sizeof(T) == 8) {
      rows[0][lane] = static_cast<u32>(std::bit_cast<u64>(value));
      rows[1][lane] = static_cast<u32>(std::bit_cast<u64>(value) >> 32);
    } else if constexpr (sizeof(T) == 4) {
      rows[0][lane] = std::bit_cast<u32>(value);
    } else {
      rows[0][lane] = static_cast<u32>(static_cast<s32>(value));
    }
  }
  void write(const Instruction& in, const Warp& warp, size_t at, LaneMask lanes) const {
    merge(warp.row(in.dst[at]), rows[0], lanes);
    if constexpr (sizeof(T) == 8) merge(warp.row(in.dst[at + 1]), rows[1], lanes);
  }
  std::array<Row, kOperandCount<T>> rows;
};

template <>
struct Result<bool> {
  void set(u32 lane, bool value) { mask |= all_if(value) & kLaneBit[lane]; }
  void write(const Instruction& in, const Warp& warp, size_t at, LaneMask lanes) const {
    warp.set_predicate(in.dst[at], mask, lanes);
  }
  LaneMask mask = 0;
};

// The second is dropped if the instruction has no destination for it.
template <class A, class B>
struct Result<std::pair<A, B>> {
  void set(u32 lane, std::pair<A, B> value) {
    first.set(lane, value.first);
    second.set(lane, value.second);
  }
  void write(const Instruction& in, const Warp& warp, size_t at, LaneMask lanes) const {
    first.write(in, warp, at, lanes);
    if (at + kOperandCount<A> < in.dst.size()) second.write(in, warp, at + kOperandCount<A>, lanes);
  }
  Result<A> first;
  Result<B> second;
};

template <class F, class Call = decltype(&F::operator())>
struct Loop;

template <class F, class R, class... Args>
struct Loop<F, R (F::*)(Args...) const> {
  static constexpr size_t first_operand(size_t argument) {
    constexpr std::array<size_t, sizeof...(Args)> kCounts{kOperandCount<Args>...};
    size_t first = 0;
    for (size_t i = 0; i < argument; ++i) first += kCounts[i];
    return first;
  }

  static void over(const Instruction& in, const Warp& warp, LaneMask lanes, const Source<Args>... sources) {
    Result<R> result;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) result.set(lane, F{}(sources[lane]...));
    result.write(in, warp, 0, lanes);
  }

  template <size_t... I>
  static void start(const Instruction& in, const Warp& warp, LaneMask lanes, std::index_sequence<I...>) {
    over(in, warp, lanes, Source<Args>(in, warp, std::integral_constant<size_t, first_operand(I)>())...);
  }

  static void run(const Instruction& in, Warp& warp, LaneMask lanes) {
    start(in, warp, lanes, std::index_sequence_for<Args...>());
  }
};

}  // namespace lane_io

// The function runs for inactive lanes too, so it must be safe on any value.
template <class F>
Semantics lanewise(F) {
  return lane_io::Loop<F>::run;
}

// The same for an operation that programs spend their time in: it is built for each vector instruction set.
template <class F>
Semantics hot(F) {
  return Vectorized<&lane_io::Loop<F>::run>::best();
}

template <bool kIsHot, class F>
Semantics hot_if(F function) {
  if constexpr (kIsHot) {
    return hot(function);
  } else {
    return lanewise(function);
  }
}

// These call `choose` with a zero of the host type that stands for `type`. The first ignores the sign.
template <class Choose>
auto for_width(Type type, Choose choose) {
  return bits_of(type) == 64 ? choose(u64{}) : choose(u32{});
}

template <class Choose>
auto for_integer(Type type, Choose choose) {
  switch (bits_of(type)) {
    case 16: return is_signed(type) ? choose(s16{}) : choose(u16{});
    case 32: return is_signed(type) ? choose(s32{}) : choose(u32{});
    default: return is_signed(type) ? choose(s64{}) : choose(u64{});
  }
}

template <class Choose>
auto for_real(Type type, Choose choose) {
  return type == Type::F64 ? choose(double{}) : choose(float{});
}

}  // namespace warpline::isa
