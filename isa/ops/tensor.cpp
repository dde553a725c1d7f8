// Matrix multiplication on the tensor cores.
#include "isa/ops/tensor.h"

#include <algorithm>

#include "isa/ops/fragment.h"
#include "isa/ops/reals.h"
#include "isa/ops/statement.h"

namespace warpline::isa {
namespace {

constexpr u32 kMostElements = 128;  // in one lane

// Choices that only the opcode's order or an operand tells lie in `immediate`, above the types.
constexpr s64 kAByColumns = s64{1} << 40, kBByColumns = s64{1} << 41;

// Volta's shape is four products at once, each by eight lanes.
bool is_quad_pair(const Instruction& in) { return in.has("m8n8k4") && in.source_type == Type::F16; }

struct Product {
  MatrixShape shape;
  Fragment d, a, b, c;
};

Product product_of(const Instruction& in) {
  const MatrixShape shape = is_quad_pair(in) ? MatrixShape{32, 8, 4} : shape_of(in);
  // wmma names only the accumulators' types when its factors are f16.
  const bool names_factors = later_type(in, 2) != Type::None;
  return {
      shape, Fragment::of_accumulator(in.type, shape),
      Fragment::of_factor(names_factors ? in.source_type : Type::F16, shape.m, shape.k >> is_sparse(in)),
      Fragment::of_factor(names_factors ? later_type(in, 2) : Type::F16, is_quad_pair(in) ? shape.m : shape.n, shape.k),
      Fragment::of_accumulator(names_factors ? later_type(in, 3) : in.source_type, shape)};
}

using LaneValues = std::array<double, kWarpLanes>;  // a double holds any element exactly
// By element of the fragment. Row `r` and column `c` of a tile is its element c % run, in lane 4 * r + c / run.
using FragmentValues = std::array<LaneValues, kMostElements>;

void decode_fragment(const Warp& warp, const Fragment& fragment, const Operand* words, FragmentValues& values) {
  const auto each = [&](auto value_of) {
    for (u32 element = 0; element < fragment.elements(); ++element) {
      const Row& row = warp.row(words[element * fragment.bits / 32]);
      const u32 shift = element * fragment.bits % 32;
      for (u32 lane = 0; lane < kWarpLanes; ++lane) values[element][lane] = value_of(row[lane] >> shift);
    }
  };
  switch (fragment.type) {
    case Type::F16: return each([](u32 bits) { return single_from_half(bits); });
    case Type::Bf16: return each([](u32 bits) { return single_from_brain(bits); });
    case Type::Tf32: return each([](u32 bits) { return std::bit_cast<float>(bits >> 13 << 13); });
    case Type::F32: return each([](u32 bits) { return std::bit_cast<float>(bits); });
    case Type::S32: return each([](u32 bits) { return static_cast<s32>(bits); });
    case Type::S8: return each([](u32 bits) { return static_cast<s32>(bits << 24) >> 24; });
    case Type::U8: return each([](u32 bits) { return static_cast<s32>(bits & 0xFF); });
    case Type::S4: return each([](u32 bits) { return static_cast<s32>(bits << 28) >> 28; });
    case Type::U4: return each([](u32 bits) { return static_cast<s32>(bits & 0xF); });
    case Type::B1: return each([](u32 bits) { return static_cast<s32>(bits & 1); });
    case Type::F64: break;
    default: return each([&](u32 bits) { return format_of(fragment.type).decode(bits & 0xFF); });
  }
  for (u32 element = 0; element < fragment.elements(); ++element, words += 2) {
    for (u32 lane = 0; lane < kWarpLanes; ++lane) values[element][lane] = std::bit_cast<double>(warp.wide(words, lane));
  }
}

void encode_fragment(const Instruction& in, const Warp& warp, LaneMask lanes, const FragmentValues& values) {
  const double most = in.has("satfinite") ? 0x1p31 : 0x1p62;
  const auto half = [](double value) { return half_from_single(single_rounded_to_odd(value)); };
  for (size_t word = 0; word < in.dst.size(); ++word) {
    const LaneValues* at = &values[word * 32 / bits_of(in.type)];
    Row row;
    const auto each = [&](auto bits_in) {
      for (u32 lane = 0; lane < kWarpLanes; ++lane) row[lane] = bits_in(lane);
    };
    switch (in.type) {
      case Type::F16: each([&](u32 lane) { return half(at[0][lane]) | half(at[1][lane]) << 16; }); break;
      case Type::F32:
        each([&](u32 lane) { return std::bit_cast<u32>(canonical(static_cast<float>(at[0][lane]))); });
        break;
      case Type::F64: each([&](u32 lane) { return std::bit_cast<u64>(at[0][lane]) >> word % 2 * 32; }); break;
      default: each([&](u32 lane) { return static_cast<s64>(std::clamp(at[0][lane], -most, most - 1)); });
    }
    merge(warp.row(in.dst[word]), row, lanes);
  }
}

// Adds the product of a tile of A and a tile of B, each of `run` elements, to the two elements of a tile of sums.
void multiply_tiles(const LaneValues* a, const LaneValues* b, u32 run, LaneValues* __restrict sums) {
  for (u32 owner = 0; owner < 4; ++owner) {
    for (u32 element = 0; element < run; ++element) {
      for (u32 parity = 0; parity < 2; ++parity) {
        const double* across = &b[element][4 * parity + owner];
        const std::array<double, 4> columns{across[0], across[8], across[16], across[24]};
#pragma GCC unroll 8
        for (u32 row = 0; row < 8; ++row) {
          double* sum = &sums[parity][4 * row];
          const double factor = a[element][4 * row + owner];
#pragma GCC unroll 1
          for (u32 i = 0; i < 4; ++i) sum[i] = std::fma(factor, columns[i], sum[i]);
        }
      }
    }
  }
}

void spread_sparse(const Instruction& in, const Warp& warp, const Fragment& kept, FragmentValues& a) {
  const Fragment dense = Fragment::of_factor(kept.type, kept.rows, 2 * kept.columns);
  const std::vector<LaneValues> values(a.begin(), a.begin() + kept.elements());
  std::fill_n(a.begin(), dense.elements(), LaneValues{});
  for (u32 row = 0; row < kept.rows; ++row) {
    for (u32 column = 0; column < kept.columns; ++column) {
      const auto [element, lane] = kept.locate(row, column);
      const auto [to, to_lane] = dense.locate(row, dense_column(in, kept, warp.row(in.src.back()), row, column));
      a[to][to_lane] = values[element][lane];
    }
  }
}

// For bits, a xor b is 1/2 + (2a - 1)(1/2 - b).
void turn_xor_into_product(const Product& product, FragmentValues& a, FragmentValues& b, FragmentValues& sums) {
  for (u32 lane = 0; lane < kWarpLanes; ++lane) {
    for (u32 i = 0; i < product.a.elements(); ++i) a[i][lane] = 2 * a[i][lane] - 1;
    for (u32 i = 0; i < product.b.elements(); ++i) b[i][lane] = 0.5 - b[i][lane];
    for (u32 i = 0; i < product.c.elements(); ++i) sums[i][lane] += product.shape.k / 2.0;
  }
}

// Lanes 4q to 4q + 3 have the first four rows of product q, and the lanes 16 above them the others.
void multiply_quad_pairs(const Instruction& in, const Product& product, const FragmentValues& a,
                         const FragmentValues& b, FragmentValues& sums) {
  const auto place = [](const Fragment& sum, u32 row, u32 column) {
    if (sum.type == Type::F16) return std::pair(column, row / 4 * 16 + row % 4);
    return std::pair((column & 5) | (row & 2), row / 4 * 16 + (column & 2) + (row & 1));
  };
  std::array<LaneValues, 8> before;
  std::copy_n(sums.begin(), before.size(), before.begin());
  for (u32 quad = 0; quad < 16; quad += 4) {
    const auto factor = [&](const FragmentValues& values, bool lane_has_line, u32 line, u32 k) {
      return lane_has_line ? values[k][quad + line / 4 * 16 + line % 4] : values[line % 4][quad + line / 4 * 16 + k];
    };
    for (u32 row = 0; row < 8; ++row) {
      for (u32 column = 0; column < 8; ++column) {
        const auto [element, lane] = place(product.c, row, column);
        double sum = before[element][quad + lane];
        for (u32 k = 0; k < 4; ++k) {
          sum += factor(a, !(in.immediate & kAByColumns), row, k) * factor(b, in.immediate & kBByColumns, column, k);
        }
        const auto [to, to_lane] = place(product.d, row, column);
        sums[to][quad + to_lane] = sum;
      }
    }
  }
}

void multiply_tiled(const Product& product, const FragmentValues& a, const FragmentValues& b, FragmentValues& sums) {
  const u32 run = product.a.run, down = product.shape.m / 8, across = product.shape.n / 8;
  for (u32 step = 0; step * 4 * run < product.shape.k; ++step) {
    for (u32 column = 0; column < across; ++column) {
      for (u32 row = 0; row < down; ++row) {
        multiply_tiles(&a[(step * down + row) * run], &b[(step * across + column) * run], run,
                       &sums[(column * down + row) * 2]);
      }
    }
  }
}

void multiply_matrices(const Instruction& in, Warp& warp, LaneMask lanes) {
  const Product product = product_of(in);
  FragmentValues a, b, sums;
  decode_fragment(warp, product.a, in.src.data(), a);
  decode_fragment(warp, product.b, &in.src[product.a.words()], b);
  decode_fragment(warp, product.c, &in.src[product.a.words() + product.b.words()], sums);
  if (is_sparse(in)) spread_sparse(in, warp, product.a, a);
  if (in.has("xor")) turn_xor_into_product(product, a, b, sums);
  is_quad_pair(in) ? multiply_quad_pairs(in, product, a, b, sums) : multiply_tiled(product, a, b, sums);
  encode_fragment(in, warp, lanes, sums);
}

// The compiler's guess: a pass does 128 multiply-adds of f16, or as many bits of another type; f64 is slower still.
void bind_product(Instruction& in) {
  const Product product = product_of(in);
  const u32 work =
      product.shape.m * product.shape.n * product.a.columns * product.a.bits * (in.type == Type::F64 ? 4 : 1);
  in.passes = std::min(work / (128 * 16), 255U);
  in.execute = Vectorized<multiply_matrices>::best();
  honour_rounding(in);
}

void read_product(Statement& s) {
  const size_t count = is_sparse(s.in) ? 6 : 4;
  s.expect_arguments(count, count);
  const auto says = [&](std::string_view text) { return s.opcode().find(text) != std::string_view::npos; };
  if (is_quad_pair(s.in)) {
    s.in.immediate |= (says(".col.row") || says(".col.col") ? kAByColumns : 0) |
                      (says(".row.col") || says(".col.col") ? kBByColumns : 0);
  } else if (s.in.is("mma") && says(".col.row")) {
    s.fail("this shape of mma takes only .row.col");
  }
  const Product product = product_of(s.in);
  s.in.dst = read_fragment(s, 0, product.d, product.d.words(), true);
  size_t argument = 1;
  for (const Fragment& factor : {product.a, product.b}) {
    Operands words =
        read_fragment(s, argument++, factor, s.in.is("mma") ? factor.words() : wmma_factor_words(factor), false);
    words.resize(factor.words());
    append(s.in.src, words);
  }
  append(s.in.src, read_fragment(s, 3, product.c, product.c.words(), false));
  if (is_sparse(s.in)) read_sparsity(s, 4, product.a);
  s.emit(s.in);
}

constexpr auto kTensorForms = std::to_array<Form>({
    {"mma sync aligned (m16n8k8 m16n8k16) row col <f16 f32> <f16> <f16> <f16 f32>", "", Unit::Tensor, bind_product,
     read_product, effects::kMatrix},
    {"mma sync aligned (m16n8k8 m16n8k16) row col <f32> <bf16> <bf16> <f32>", "", Unit::Tensor, bind_product,
     read_product, effects::kMatrix},
    {"mma sync aligned (m16n8k4 m16n8k8) row col <f32> <tf32> <tf32> <f32>", "", Unit::Tensor, bind_product,
     read_product, effects::kMatrix},
    {"mma sync aligned (m16n8k16 m16n8k32) row col <f16 f32> <e4m3 e5m2> <e4m3 e5m2> <f16 f32>", "", Unit::Tensor,
     bind_product, read_product, effects::kMatrix},
    {"mma sync aligned (m8n8k16 m16n8k16 m16n8k32) row col [satfinite] <s32> <u8 s8> <u8 s8> <s32>", "", Unit::Tensor,
     bind_product, read_product, effects::kMatrix},
    {"mma sync aligned (m8n8k4 m16n8k4 m16n8k8 m16n8k16) row col [rn rz rm rp] <f64> <f64> <f64> <f64>", "",
     Unit::Tensor, bind_product, read_product, effects::kMatrix},
    {"mma sync aligned m8n8k4 [row] [col] <f16 f32> <f16> <f16> <f16 f32>", "", Unit::Tensor, bind_product,
     read_product, effects::kMatrix},
    {"mma sync aligned (m8n8k32 m16n8k32 m16n8k64) row col [satfinite] <s32> <u4 s4> <u4 s4> <s32>", "", Unit::Tensor,
     bind_product, read_product, effects::kMatrix},
    {"mma sync aligned (m8n8k128 m16n8k128 m16n8k256) row col (and xor) popc <s32> <b1> <b1> <s32>", "", Unit::Tensor,
     bind_product, read_product, effects::kMatrix},
    {"mma (sp sp::ordered_metadata) sync aligned (m16n8k16 m16n8k32) row col <f16 f32> <f16> <f16> <f16 f32>", "",
     Unit::Tensor, bind_product, read_product, effects::kMatrix},
    {"mma (sp sp::ordered_metadata) sync aligned (m16n8k16 m16n8k32) row col <f32> <bf16> <bf16> <f32>", "",
     Unit::Tensor, bind_product, read_product, effects::kMatrix},
    {"mma (sp sp::ordered_metadata) sync aligned (m16n8k8 m16n8k16) row col <f32> <tf32> <tf32> <f32>", "",
     Unit::Tensor, bind_product, read_product, effects::kMatrix},
    {"mma (sp sp::ordered_metadata) sync aligned m16n8k64 row col <f32> <e4m3 e5m2> <e4m3 e5m2> <f32>", "",
     Unit::Tensor, bind_product, read_product, effects::kMatrix},
    {"mma (sp sp::ordered_metadata) sync aligned (m16n8k32 m16n8k64) row col [satfinite] <s32> <u8 s8> <u8 s8> <s32>",
     "", Unit::Tensor, bind_product, read_product, effects::kMatrix},
    {"mma (sp sp::ordered_metadata) sync aligned (m16n8k64 m16n8k128) row col [satfinite] <s32> <u4 s4> <u4 s4> <s32>",
     "", Unit::Tensor, bind_product, read_product, effects::kMatrix},
    {"wmma.mma sync aligned row col m8n8k32 [satfinite] <s32> <u4 s4> <u4 s4> <s32>", "", Unit::Tensor, bind_product,
     read_product, effects::kMatrix},
    {"wmma.mma sync aligned row col m8n8k128 (and xor) popc <s32> <b1> <b1> <s32>", "", Unit::Tensor, bind_product,
     read_product, effects::kMatrix},
    {"wmma.mma sync [aligned] [row] [col] (m16n16k16 m32n8k16 m8n32k16) <f16 f32> <f16 f32>", "", Unit::Tensor,
     bind_product, read_product, effects::kMatrix},
    {"wmma.mma sync aligned [row] [col] (m16n16k16 m32n8k16 m8n32k16) <f32> <bf16> <bf16> <f32>", "", Unit::Tensor,
     bind_product, read_product, effects::kMatrix},
    {"wmma.mma sync aligned [row] [col] (m16n16k16 m32n8k16 m8n32k16) [satfinite] <s32> <u8 s8> <u8 s8> <s32>", "",
     Unit::Tensor, bind_product, read_product, effects::kMatrix},
    {"wmma.mma sync aligned [row] [col] m16n16k8 <f32> <tf32> <tf32> <f32>", "", Unit::Tensor, bind_product,
     read_product, effects::kMatrix},
    {"wmma.mma sync aligned [row] [col] m8n8k4 [rn rz rm rp] <f64> <f64> <f64> <f64>", "", Unit::Tensor, bind_product,
     read_product, effects::kMatrix},
    {"wmma.load.a sync [aligned] (row col) (m16n16k16 m32n8k16 m8n32k16) [global shared] <f16 bf16 u8 s8>", "",
     Unit::Memory, nullptr, read_wmma_access},
    {"wmma.load.a sync aligned (row col) (m16n16k8 m8n8k4) [global shared] <tf32 f64>", "", Unit::Memory, nullptr,
     read_wmma_access},
    {"wmma.load.b sync [aligned] (row col) (m16n16k16 m32n8k16 m8n32k16) [global shared] <f16 bf16 u8 s8>", "",
     Unit::Memory, nullptr, read_wmma_access},
    {"wmma.load.b sync aligned (row col) (m16n16k8 m8n8k4) [global shared] <tf32 f64>", "", Unit::Memory, nullptr,
     read_wmma_access},
    {"wmma.load.a sync aligned row m8n8k32 [global shared] <u4 s4>", "", Unit::Memory, nullptr, read_wmma_access},
    {"wmma.load.a sync aligned row m8n8k128 [global shared] <b1>", "", Unit::Memory, nullptr, read_wmma_access},
    {"wmma.load.b sync aligned col m8n8k32 [global shared] <u4 s4>", "", Unit::Memory, nullptr, read_wmma_access},
    {"wmma.load.b sync aligned col m8n8k128 [global shared] <b1>", "", Unit::Memory, nullptr, read_wmma_access},
    {"wmma.load.c sync [aligned] (row col) (m16n16k16 m32n8k16 m8n32k16 m16n16k8 m8n8k4 m8n8k32 m8n8k128) [global "
     "shared] <f16 f32 s32 "
     "f64>",
     "", Unit::Memory, nullptr, read_wmma_access},
    {"wmma.store.d sync [aligned] (row col) (m16n16k16 m32n8k16 m8n32k16 m16n16k8 m8n8k4 m8n8k32 m8n8k128) [global "
     "shared] <f16 f32 s32 "
     "f64>",
     "", Unit::Memory, nullptr, read_wmma_access},
    {"ldmatrix sync aligned m8n8 (x1 x2 x4) [trans] [shared] <b16>", "", Unit::Shared, bind_matrix_access,
     read_matrix_access, effects::kMatrixLoad},
    {"stmatrix sync aligned m8n8 (x1 x2 x4) [trans] [shared] <b16>", "", Unit::Shared, bind_matrix_access,
     read_matrix_access, effects::kMatrixStore},
    {"movmatrix sync aligned m8n8 trans <b16>", "b32 = b32", Unit::Tensor, bind_transpose, nullptr, effects::kMatrix},
});

}  // namespace

ProductWork work_of(const Instruction& in) {
  if (!in.is("mma") && !in.is("wmma.mma")) return {};
  const Product product = product_of(in);
  return {product.a.type, product.shape.m * product.shape.n * product.a.columns};
}

Family tensor_family() { return {"Matrices", kTensorForms}; }

}  // namespace warpline::isa
