// What four warps do together: wgmma, of which each computes 16 rows, and setmaxnreg.
#include <fmt/format.h>

#include "isa/exec/bulk_copy.h"
#include "isa/ops/fragment.h"
#include "isa/ops/statement.h"
#include "isa/ops/tensor_core.h"
#include "isa/ops/warpgroup.h"

namespace warpline::isa {
namespace {

// The operands that are numbers lie in `immediate`, above the shape.
constexpr s64 kNegates = s64{1} << 40, kTransposesA = s64{1} << 41, kTransposesB = s64{1} << 42,
              kAInRegisters = s64{1} << 43;
constexpr u32 kChunkBytes = 16, kMostWidth = 256;

Fragment a_of(const Instruction& in) {
  return Fragment::of_factor(in.source_type, kRows, shape_of(in).k >> is_sparse(in));
}
Fragment accumulator_of(const Instruction& in) { return Fragment::of_accumulator(in.type, {kRows, free_width(in), 0}); }

// A matrix in shared memory, as a descriptor gives it.
class SharedMatrix {
 public:
  SharedMatrix(const Instruction& in, const Warp& warp, u64 descriptor, Type type, u32 depth, bool is_transposed)
      : in_(in),
        warp_(warp),
        type_(type),
        depth_(depth),
        is_transposed_(is_transposed),
        start_((descriptor & 0x3FFF) << 4),
        leading_((descriptor >> 16 & 0x3FFF) << 4),
        stride_((descriptor >> 32 & 0x3FFF) << 4),
        base_offset_(descriptor >> 49 & 7),
        swizzle_(descriptor >> 62 ? 256 >> (descriptor >> 62) : 0) {}

  // Calls `visit` with the address of each 16 bytes of eight rows: row by row, or if transposed one k after another.
  template <class Visit>
  void for_each_chunk(u32 first_row, Visit visit) const {
    const u32 width = std::max(swizzle_, kChunkBytes), shift = std::countr_zero(width);
    const auto place = [&](u32 offset) { visit(swizzled(start_ + offset, swizzle_, base_offset_)); };
    const auto along_line = [&](u32 byte, u32 step) { return (byte >> shift) * step + (byte & (width - 1)); };
    if (is_transposed_) {
      const u32 across = swizzle_ ? leading_ : stride_, along = swizzle_ ? stride_ : leading_;
      for (u32 k = 0; k < depth_; ++k) place(along_line(2 * first_row, across) + k / 8 * along + k % 8 * width);
      return;
    }
    const u32 row_bytes = depth_ * bits_of(type_) / 8;
    for (u32 row = 0; row < 8; ++row) {
      for (u32 byte = 0; byte < row_bytes; byte += kChunkBytes) {
        place(first_row / 8 * stride_ + row * width + along_line(byte, leading_));
      }
    }
  }

  void read(u32 first_row, Tile& tile) const {
    const std::vector<u8>& shared = warp_.block->shared;
    alignas(64) std::array<u8, 8 * 64> bytes;
    u8* next = bytes.data();
    for_each_chunk(first_row, [&](u32 address) {
      if (address + kChunkBytes > shared.size()) fault_at(address);
      std::memcpy(std::exchange(next, next + kChunkBytes), &shared[address], kChunkBytes);
    });
    decode_tile(type_, bytes.data(), 8 * depth_, tile);
  }

  Line line(const Tile& tile, size_t row) const {
    const size_t first = is_transposed_ ? row : row * depth_;
    return {&tile.values[first], &tile.exponents[first], is_transposed_ ? 8U : 1U};
  }

 private:
  [[noreturn, gnu::noinline]] void fault_at(u32 address) const {
    warp_.fault(in_, 0,
                fmt::format("out-of-bounds wgmma operand at {:#x}, past the {} bytes of shared memory", address,
                            warp_.block->shared.size()));
  }

  const Instruction& in_;
  const Warp& warp_;
  Type type_;
  u32 depth_;
  bool is_transposed_;
  u32 start_, leading_, stride_, base_offset_, swizzle_;
};

// The sources are the accumulators, A's registers or descriptor, B's descriptor, any metadata, and whether to add.
SharedMatrix matrix_a(const Instruction& in, const Warp& warp) {
  const u64 descriptor = has_a_in_registers(in) ? 0 : warp.wide(&in.src[in.dst.size()], 0);
  return {in, warp, descriptor, in.source_type, a_of(in).columns, (in.immediate & kTransposesA) != 0};
}

SharedMatrix matrix_b(const Instruction& in, const Warp& warp) {
  const u64 descriptor = warp.wide(&in.src[in.dst.size() + (has_a_in_registers(in) ? 4 : 2)], 0);
  return {in, warp, descriptor, later_type(in, 2), shape_of(in).k, (in.immediate & kTransposesB) != 0};
}

u32 first_row_of(const Warp& warp) { return warp.index % 4 * kRows; }

// Each register has 16 bytes of eight rows.
void read_register_tile(const Instruction& in, const Warp& warp, u32 half, Tile& tile) {
  std::array<u32, size_t{2} * kWarpLanes> words;
  for (u32 part = 0; part < 2; ++part) {
    const Row& row = warp.row(in.src[in.dst.size() + 2 * part + half]);
    for (u32 lane = 0; lane < kWarpLanes; ++lane) words[lane / 4 * 8 + 4 * part + lane % 4] = row[lane];
  }
  decode_tile(in.source_type, reinterpret_cast<const u8*>(words.data()), 8 * a_of(in).columns, tile);
}

void read_a(const Instruction& in, const Warp& warp, MatrixA& a) {
  const Fragment kept = a_of(in);
  const SharedMatrix matrix = matrix_a(in, warp);
  const bool is_thinned = is_sparse(in);
  if (is_thinned) {
    std::fill_n(a.values.begin(), 2 * kept.columns * kRows, 0);
    std::fill_n(a.exponents.begin(), 2 * kept.columns * kRows, kExponentOfZero);
  }
  const float sign = in.immediate & kNegates ? -1 : 1;
  Tile tile;
  for (u32 row = 0; row < kRows; ++row) {
    if (row % 8 == 0) {
      has_a_in_registers(in) ? read_register_tile(in, warp, row / 8, tile)
                             : matrix.read(first_row_of(warp) + row, tile);
      a.is_extreme |= tile.is_extreme;
    }
    const Line line = matrix.line(tile, row % 8);
    for (u32 column = 0; column < kept.columns; ++column) {
      const u32 k = is_thinned ? dense_column(in, kept, warp.row(in.src.end()[-2]), row, column) : column;
      a.values[k * kRows + row] = sign * line.values[column * line.stride];
      a.exponents[k * kRows + row] = line.exponents[column * line.stride];
    }
  }
}

// Element `i` of lane `l` is in row l / 4 + 8 * (i / 2 % 2) and column 8 * (i / 4) + 2 * (l % 4) + i % 2.
template <class T, class Visit>
void for_each_place(u32 element, Column<T>* columns, Visit visit) {
  Column<T>* first = &columns[element / 4 * 8 + element % 2];
  const u32 down = element / 2 % 2 * 8;
  T* __restrict const a = &first[0][down], * __restrict const b = &first[2][down];
  T* __restrict const c = &first[4][down], * __restrict const d = &first[6][down];
#pragma GCC unroll 1
  for (size_t row = 0; row < 8; ++row) {
    visit(4 * row, a[row]);
    visit(4 * row + 1, b[row]);
    visit(4 * row + 2, c[row]);
    visit(4 * row + 3, d[row]);
  }
}

template <class T>
void read_sums(const Instruction& in, const Warp& warp, Column<T>* columns) {
  const bool is_packed = in.type == Type::F16;
  const u32 adds = all_if(warp.predicate(in.src.back()) & 1);
  for (u32 element = 0; element < free_width(in) / 2; ++element) {
    Row words = warp.row(in.src[element >> is_packed]);
    for (u32& word : words) word &= adds;
    if (is_packed) {
      for (u32& word : words) word = std::bit_cast<u32>(single_from_half(word >> element % 2 * 16));
    }
    for_each_place(element, columns, [&](size_t lane, T& sum) { sum = std::bit_cast<T>(words[lane]); });
  }
}

template <class T>
void write_sums(const Instruction& in, const Warp& warp, LaneMask lanes, Column<T>* columns) {
  const auto row_of = [&](u32 element) {
    Row words;
    for_each_place(element, columns, [&](size_t lane, T sum) { words[lane] = std::bit_cast<u32>(sum); });
    return words;
  };
  const auto half = [](u32 bits) { return half_from_single(std::bit_cast<float>(bits)); };
  const bool is_packed = in.type == Type::F16;
  for (u32 word = 0; word < in.dst.size(); ++word) {
    Row words = row_of(word << is_packed);
    if (is_packed) {
      const Row upper = row_of(2 * word + 1);
      for (u32 lane = 0; lane < kWarpLanes; ++lane) words[lane] = half(words[lane]) | half(upper[lane]) << 16;
    }
    merge(warp.row(in.dst[word]), words, lanes);
  }
}

template <class T>
void multiply(const Instruction& in, Warp& warp, LaneMask lanes) {
  const Arithmetic how{shape_of(in).k, in.type, bits_of(in.source_type) == 8 ? 13 : 25};
  const SharedMatrix b = matrix_b(in, warp);
  MatrixA a;
  Tile tile;
  std::array<Column<T>, kMostWidth> sums;
  read_a(in, warp, a);
  read_sums(in, warp, sums.data());
  for (u32 column = 0; column < free_width(in); ++column) {
    if (column % kColumns == 0) b.read(column, tile);
    const Line line = b.line(tile, column % kColumns);
    if constexpr (std::is_same_v<T, s32>) {
      add_integer_products(how.depth, in.has("satfinite"), a, line, sums[column]);
    } else if (a.is_extreme || tile.is_extreme) {
      add_real_products<double>(how, a, line, sums[column]);
    } else {
      add_real_products<float>(how, a, line, sums[column]);
    }
  }
  write_sums(in, warp, lanes, sums.data());
}

void bind_group_product(Instruction& in) {
  in.is_ordered = true;
  in.execute = in.type == Type::S32 ? Vectorized<multiply<s32>>::best() : Vectorized<multiply<float>>::best();
}

bool read_negation(const Statement& s, const Argument& argument) {
  const bool is_number = argument.kind == Argument::Kind::Literal;
  if (!is_number || (argument.literal.bits != 1 && argument.literal.bits != ~u64{0}))
    s.fail(argument, "expected 1 or -1");
  return argument.literal.bits != 1;
}

void read_group_product(Statement& s) {
  Instruction& in = s.in;
  if (const u32 width = free_width(in); width % kColumns || width - 1 >= kMostWidth) {
    s.fail("the N of a wgmma is a multiple of 8, up to 256");
  }
  const bool in_registers = s.arguments.size() > 1 && s.arguments[1].kind == Argument::Kind::Vector;
  const bool can_negate = in.type != Type::S32, can_transpose = bits_of(in.source_type) == 16;
  const size_t count = 4 + 2 * is_sparse(in) + 2 * can_negate + (can_transpose ? 2 - in_registers : 0);
  s.expect_arguments(count, count);
  const Fragment sums = accumulator_of(in), a = a_of(in);
  in.dst = read_fragment(s, 0, sums, sums.words(), true);
  in.src = in.dst;
  append(in.src, in_registers ? read_fragment(s, 1, a, a.words(), false) : s.source(s.arguments[1], Type::B64));
  append(in.src, s.source(s.arguments[2], Type::B64));
  if (in_registers) in.immediate |= kAInRegisters;
  if (is_sparse(in)) read_sparsity(s, 3, a);
  size_t next = is_sparse(in) ? 5 : 3;
  append(in.src, s.source(s.arguments[next++], Type::Pred));
  for (u32 factor = 0; factor < 2 && can_negate; ++factor)
    in.immediate ^= read_negation(s, s.arguments[next++]) * kNegates;
  if (can_transpose && !in_registers && s.number(s.arguments[next++], 1)) in.immediate |= kTransposesA;
  if (can_transpose && s.number(s.arguments[next], 1)) in.immediate |= kTransposesB;
  s.emit(in);
}

// Registers may not be touched across these, so nothing is moved across them.
template <Kind kKind>
void bind_wall(Instruction& in) {
  in.kind = kKind;
  in.is_ordered = true;
  in.execute = [](const Instruction&, Warp&, LaneMask) {};
}

void read_register_count(Statement& s) {
  s.expect_arguments(1, 1);
  s.read_operands("#");
  if (s.in.immediate % 8 || s.in.immediate < 24 || s.in.immediate > 256) {
    s.fail(s.arguments[0], "expected a multiple of 8 from 24 to 256");
  }
  s.emit(s.in);
}

constexpr Effects kProduct{.reads = region::kShared | region::kLanes,
                           .writes = region::kGroups,
                           .lanes = Effects::Lanes::WholeWarp,
                           .accumulates_late = true};
constexpr Effects kWall{.fences = region::kAll, .lanes = Effects::Lanes::WholeWarp};

constexpr auto kWarpgroupForms = std::to_array<Form>({
    {"wgmma.mma_async sync aligned m64nNk16 <f16 f32> <f16> <f16>", "", Unit::Tensor, bind_group_product,
     read_group_product, kProduct},
    {"wgmma.mma_async sync aligned m64nNk16 <f32> <bf16> <bf16>", "", Unit::Tensor, bind_group_product,
     read_group_product, kProduct},
    {"wgmma.mma_async sync aligned m64nNk8 <f32> <tf32> <tf32>", "", Unit::Tensor, bind_group_product,
     read_group_product, kProduct},
    {"wgmma.mma_async sync aligned m64nNk32 <f16 f32> <e4m3 e5m2> <e4m3 e5m2>", "", Unit::Tensor, bind_group_product,
     read_group_product, kProduct},
    {"wgmma.mma_async sync aligned m64nNk32 [satfinite] <s32> <u8 s8> <u8 s8>", "", Unit::Tensor, bind_group_product,
     read_group_product, kProduct},
    {"wgmma.mma_async sync aligned m64nNk256 and popc <s32> <b1> <b1>", "", Unit::Tensor, bind_group_product,
     read_group_product, kProduct},
    {"wgmma.mma_async sp sync aligned m64nNk32 <f16 f32> <f16> <f16>", "", Unit::Tensor, bind_group_product,
     read_group_product, kProduct},
    {"wgmma.mma_async sp sync aligned m64nNk32 <f32> <bf16> <bf16>", "", Unit::Tensor, bind_group_product,
     read_group_product, kProduct},
    {"wgmma.mma_async sp sync aligned m64nNk16 <f32> <tf32> <tf32>", "", Unit::Tensor, bind_group_product,
     read_group_product, kProduct},
    {"wgmma.mma_async sp sync aligned m64nNk64 <f16 f32> <e4m3 e5m2> <e4m3 e5m2>", "", Unit::Tensor, bind_group_product,
     read_group_product, kProduct},
    {"wgmma.mma_async sp sync aligned m64nNk64 [satfinite] <s32> <u8 s8> <u8 s8>", "", Unit::Tensor, bind_group_product,
     read_group_product, kProduct},
    {"wgmma.fence sync aligned", "", Unit::Control, bind_wall<Kind::Compute>, nullptr, kWall},
    {"wgmma.commit_group sync aligned", "", Unit::Control, bind_wall<Kind::ProductCommit>, nullptr, kWall},
    {"wgmma.wait_group sync aligned", "#", Unit::Control, bind_wall<Kind::ProductWait>, nullptr, kWall},
    {"setmaxnreg (inc dec) sync aligned <u32>", "", Unit::Control, bind_wall<Kind::Registers>, read_register_count,
     kWall},
});

}  // namespace

bool has_a_in_registers(const Instruction& in) { return in.immediate & kAInRegisters; }

std::vector<u32> operand_chunks(const Instruction& in, const Warp& warp) {
  std::vector<u32> chunks;
  const auto add = [&](u32 address) { chunks.push_back(address); };
  for (u32 row = 0; row < kRows && !has_a_in_registers(in); row += 8) {
    matrix_a(in, warp).for_each_chunk(first_row_of(warp) + row, add);
  }
  const SharedMatrix b = matrix_b(in, warp);
  for (u32 column = 0; column < free_width(in); column += kColumns) b.for_each_chunk(column, add);
  return chunks;
}

Family warpgroup_family() { return {"Warpgroups", kWarpgroupForms}; }

}  // namespace warpline::isa
