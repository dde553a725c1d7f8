// Moves fragments between registers and memory: ldmatrix, stmatrix, movmatrix, wmma.load and wmma.store.
#include "isa/ops/fragment.h"

#include <fmt/format.h>

#include "isa/base/vectorized.h"
#include "isa/exec/access.h"
#include "isa/ops/make.h"
#include "isa/ops/memory.h"

namespace warpline::isa {
namespace {

u32 matrix_count(const Instruction& in) { return in.has("x4") ? 4 : in.has("x2") ? 2 : 1; }

// Of an 8 by 8 matrix of halves.
Row transposed(const Row& matrix) {
  Row result;
  for (u32 down = 0; down < 4; ++down) {
    for (u32 across = 0; across < 4; ++across) {
      const u32 upper = matrix[8 * across + down], lower = matrix[8 * across + 4 + down];
      result[8 * down + across] = (upper & 0xFFFF) | lower << 16;
      result[8 * down + 4 + across] = upper >> 16 | (lower & 0xFFFF0000);
    }
  }
  return result;
}

// Eight lanes give the addresses of each matrix's rows, and are the only ones that touch memory.
void gather_rows(const Instruction& in, Warp& warp, Access& access) {
  for (LaneMask& lanes : access.lanes) lanes &= low_bits(8 * matrix_count(in));
  for (u32 matrix = 0; in.kind == Kind::Store && matrix < matrix_count(in); ++matrix) {
    const Row& given = warp.row(in.src[2 + matrix]);
    const Row words = in.has("trans") ? transposed(given) : given;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) access.data[lane % 4][8 * matrix + lane / 4] = words[lane];
  }
}

void deliver_rows(const Instruction& in, Warp& warp, Access& access) {
  std::array<u32, 4 * kWarpLanes> rows;
  for (size_t lane = 0; lane < kWarpLanes; ++lane) {
    for (size_t word = 0; word < 4; ++word) rows[4 * lane + word] = access.data[word][lane];
  }
  for (size_t matrix = 0; matrix < in.dst.size(); ++matrix) {
    Row words;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) words[lane] = rows[kWarpLanes * matrix + lane];
    merge(warp.row(in.dst[matrix]), in.has("trans") ? transposed(words) : words, access.active);
  }
}

constexpr u32 kSelectorShift = 32;  // in `immediate`

// Sparse metadata keeps two of every four units: bytes for the narrow types, and otherwise halves of a word.
u32 sparse_unit_bits(const Fragment& kept) { return kept.bits <= 8 ? 8 : 16; }
// How many of each four lanes hold it.
u32 metadata_lanes(const Fragment& kept) { return kept.columns * kept.bits / sparse_unit_bits(kept) / 8; }

// wmma.load and wmma.store become the address arithmetic and the plain accesses that each lane needs.
class FragmentMover {
 public:
  FragmentMover(Statement& s, const Fragment& fragment, bool rows_are_contiguous)
      : s_(s),
        fragment_(fragment),
        contiguous_(rows_are_contiguous),
        is_store_(s.in.is("wmma.store.d")),
        space_(space_named_by(s.in, s.body)),
        base_(s.address(s.arguments[!is_store_], space_)) {
    if (space_ != Space::Generic && space_ != Space::Global && space_ != Space::Shared) {
      s.fail("a matrix must be in global or shared memory");
    }
    stride_ = s.arguments.size() == 3 ? s.word(2) : s.literal(contiguous_ ? fragment.columns : fragment.rows);
    const Operand lane = s.source({.token = {.text = "%laneid"}}, Type::U32)[0];
    const Operand row = s.compute("shr.u32", {lane, s.literal(2)});
    const Operand column =
        s.compute("mul.lo.u32", {s.compute("and.b32", {lane, s.literal(3)}), s.literal(fragment.run)});
    const Operand index = s.compute("mad.lo.u32", {contiguous_ ? row : column, stride_, contiguous_ ? column : row});
    lines_[0] = advance({base_.low, base_.high}, index, 1);
  }

  void move(const Operands& words) {
    const u32 run_bits = fragment_.run * fragment_.bits, words_per_tile = run_bits / 32;
    for (u32 tile = 0; tile < fragment_.tiles(); ++tile) {
      const u32 row = fragment_.first_row(tile), column = fragment_.first_column(tile);
      const auto first = words.begin() + tile * words_per_tile;
      if (contiguous_) {
        access(row, column, 32, {first, first + words_per_tile});
      } else if (fragment_.bits >= 32) {
        const u32 step = fragment_.bits / 32;
        for (u32 i = 0; i < fragment_.run; ++i) access(column + i, row, 32, {first + i * step, first + (i + 1) * step});
      } else {
        move_packed(column, row, *first);
      }
    }
  }

 private:
  Operands advance(const Operands& address, Operand count, u32 elements) {
    // Lines of narrower elements start at whole bytes.
    if (fragment_.bits < 8) count = s_.compute("shr.u32", {count, s_.literal(std::countr_zero(8 / fragment_.bits))});
    const Operand bytes = s_.literal(elements * std::max(fragment_.bits / 8, 1U));
    if (space_ == Space::Shared) return {s_.compute("mad.lo.u32", {count, bytes, address[0]}), address[1]};
    Operands sum{s_.temporary(), s_.temporary()};
    s_.emit("mad.wide.u32", sum, {count, bytes, address[0], address[1]});
    return sum;
  }

  void access(u32 line, u32 position, u32 bits, const Operands& values) {
    if (!lines_.contains(line)) lines_[line] = advance(lines_[0], stride_, line);
    Instruction in = make(fmt::format("{}{}{}.b{}", is_store_ ? "st" : "ld",
                                      space_ == Space::Generic ? "" : fmt::format(".{}", name_of(space_)),
                                      values.size() > 1 ? fmt::format(".v{}", values.size()) : "", bits),
                          {}, lines_[line]);
    append(is_store_ ? in.src : in.dst, values);
    in.effects.lanes = Effects::Lanes::WholeWarp;
    in.immediate = base_.offset + position * fragment_.bits / 8;
    s_.emit(std::move(in));
  }

  // The elements of one word lie in successive lines of memory.
  void move_packed(u32 line, u32 position, Operand word) {
    Operand packed;
    for (u32 i = 0; i < fragment_.run; ++i) {
      const Operand shift = s_.literal(i * fragment_.bits);
      const Operand element = !is_store_ ? s_.temporary() : i ? s_.compute("shr.u32", {word, shift}) : word;
      access(line + i, position, fragment_.bits, {element});
      if (!is_store_)
        packed = i ? s_.compute("bfi.b32", {element, packed, shift, s_.literal(fragment_.bits)}) : element;
    }
    if (!is_store_) s_.move({word}, {packed});
  }

  Statement& s_;
  Fragment fragment_;
  bool contiguous_, is_store_;
  Space space_;
  Statement::Address base_;
  Operand stride_;
  std::map<u32, Operands> lines_;  // the lane's address, so many strides on
};

}  // namespace

MatrixShape shape_of(const Instruction& in) {
  struct NamedShape {
    Modifier modifier;
    MatrixShape shape;
  };
  constexpr auto kShapes = std::to_array<NamedShape>({
      {"m8n8k4", {8, 8, 4}},       {"m8n8k16", {8, 8, 16}},     {"m8n8k32", {8, 8, 32}},
      {"m8n8k128", {8, 8, 128}},   {"m16n8k4", {16, 8, 4}},     {"m16n8k8", {16, 8, 8}},
      {"m16n8k16", {16, 8, 16}},   {"m16n8k32", {16, 8, 32}},   {"m16n8k64", {16, 8, 64}},
      {"m16n8k128", {16, 8, 128}}, {"m16n8k256", {16, 8, 256}}, {"m16n16k8", {16, 16, 8}},
      {"m16n16k16", {16, 16, 16}}, {"m32n8k16", {32, 8, 16}},   {"m8n32k16", {8, 32, 16}},
      {"m64nNk8", {64, 0, 8}},     {"m64nNk16", {64, 0, 16}},   {"m64nNk32", {64, 0, 32}},
      {"m64nNk64", {64, 0, 64}},   {"m64nNk256", {64, 0, 256}},
  });
  for (const auto& [modifier, shape] : kShapes) {
    if (in.has(modifier)) return {shape.m, shape.n ? shape.n : free_width(in), shape.k};
  }
  return {};
}

u32 dense_column(const Instruction& in, const Fragment& kept, const Row& metadata, u32 row, u32 column) {
  const u32 bits = sparse_unit_bits(kept), unit = column * kept.bits / bits;
  // A lane has eight units of both its rows, or sixteen of one.
  const u32 holder = bits == 16 ? unit / 8 : unit / 16 * 2 + row / 8;
  const u32 position = bits == 16 ? row / 8 * 8 + unit % 8 : unit % 16;
  const u32 selector = in.immediate >> kSelectorShift & 3;
  const u32 word = metadata[row % 8 * 4 + selector * metadata_lanes(kept) + holder];
  const u32 dense_unit = unit / 2 * 4 + (word >> 2 * position & 3);
  return dense_unit * bits / kept.bits + (kept.bits < bits ? column % 2 : 0);
}

void read_sparsity(Statement& s, size_t first, const Fragment& kept) {
  s.in.src.push_back(s.word(first));
  s.in.immediate |= static_cast<s64>(s.number(s.arguments[first + 1], 4 / metadata_lanes(kept) - 1) << kSelectorShift);
}

Operands read_fragment(Statement& s, size_t argument, const Fragment& fragment, u32 words, bool is_written) {
  const Type type = fragment.register_type();
  Operands operands;
  for (const Argument& element : s.elements(s.arguments[argument], words / words_of(type))) {
    append(operands, is_written ? s.destination(element, type) : s.source(element, type));
  }
  return operands;
}

void bind_matrix_access(Instruction& in) {
  bind_access(in, in.is("ldmatrix") ? Kind::Load : Kind::Store);
  in.bytes = 16;
  in.gather = gather_rows;
  if (in.kind == Kind::Load) in.deliver = Vectorized<deliver_rows>::best();
}

void read_matrix_access(Statement& s) {
  s.expect_arguments(2, 2);
  const bool is_load = s.in.kind == Kind::Load;
  (is_load ? s.in.dst : s.in.src) =
      read_fragment(s, !is_load, Fragment::of_factor(Type::B16, 8, 8), matrix_count(s.in), is_load);
  s.set_address(s.in, s.arguments[is_load]);
  s.emit(s.in);
}

void bind_transpose(Instruction& in) {
  in.execute = [](const Instruction& self, Warp& warp, LaneMask lanes) {
    merge(warp.row(self.dst[0]), transposed(warp.row(self.src[0])), lanes);
  };
}

void read_wmma_access(Statement& s) {
  s.expect_arguments(2, 3);
  const MatrixShape shape = shape_of(s.in);
  const bool is_b = s.in.is("wmma.load.b"), is_factor = is_b || s.in.is("wmma.load.a"),
             is_store = s.in.is("wmma.store.d");
  const Fragment fragment = is_factor ? Fragment::of_factor(s.in.type, is_b ? shape.n : shape.m, shape.k)
                                      : Fragment::of_accumulator(s.in.type, shape);
  const Operands words =
      read_fragment(s, is_store, fragment, is_factor ? wmma_factor_words(fragment) : fragment.words(), !is_store);
  FragmentMover(s, fragment, s.in.has("row") != is_b).move(words);
  for (size_t i = fragment.words(); i < words.size(); ++i) s.move({words[i]}, {words[i % fragment.words()]});
}

}  // namespace warpline::isa
