// Matrix multiplication on the tensor cores.
#include <algorithm>

#include "isa/ops/fragment.h"
#include "isa/ops/reals.h"
#include "isa/ptx/statement.h"

namespace warpline::isa {
namespace {

constexpr u32 kMostElements = 512;

struct Product {
  MatrixShape shape;
  Fragment d, a, b, c;
};

Product product_of(const Instruction& in) {
  const MatrixShape shape = shape_of(in);
  // wmma names only the accumulators' types when its factors are f16.
  const bool names_factors = later_type(in, 2) != Type::None;
  return {shape, Fragment::of_accumulator(in.type, shape),
          Fragment::of_factor(names_factors ? in.source_type : Type::F16, shape.m, shape.k),
          Fragment::of_factor(names_factors ? later_type(in, 2) : Type::F16, shape.n, shape.k),
          Fragment::of_accumulator(names_factors ? later_type(in, 3) : in.source_type, shape)};
}

// The values of element number `element` of a fragment, one for each lane. A double holds any of them exactly.
std::array<double, kWarpLanes> element_values(const Warp& warp, const Fragment& fragment, const Operand* words,
                                              u32 element) {
  const Operand* word = words + element * fragment.bits / 32;
  const Row& row = warp.row(*word);
  const u32 shift = element * fragment.bits % 32;
  std::array<double, kWarpLanes> values;
  const auto each = [&](auto value_of) {
    for (u32 lane = 0; lane < kWarpLanes; ++lane) values[lane] = value_of(row[lane] >> shift);
  };
  switch (fragment.type) {
    case Type::F16: each([](u32 bits) { return single_from_half(bits); }); break;
    case Type::Bf16: each([](u32 bits) { return std::bit_cast<float>(bits << 16); }); break;
    case Type::Tf32: each([](u32 bits) { return std::bit_cast<float>(bits >> 13 << 13); }); break;
    case Type::F32: each([](u32 bits) { return std::bit_cast<float>(bits); }); break;
    case Type::S32: each([](u32 bits) { return static_cast<s32>(bits); }); break;
    case Type::S8: each([](u32 bits) { return static_cast<s32>(bits << 24) >> 24; }); break;
    case Type::U8: each([](u32 bits) { return static_cast<s32>(bits & 0xFF); }); break;
    case Type::F64:
      for (u32 lane = 0; lane < kWarpLanes; ++lane) values[lane] = std::bit_cast<double>(warp.wide(word, lane));
      break;
    default: each([&](u32 bits) { return format_of(fragment.type).decode(bits & 0xFF); });
  }
  return values;
}

using Matrix = std::array<double, kMostElements>;

// Where in a matrix the lanes' copies of one element of a fragment lie.
struct ElementPlace {
  ElementPlace(const Fragment& fragment, u32 element, u32 row_step, u32 column_step)
      : first(fragment.first_row(element / fragment.run) * row_step +
              (fragment.first_column(element / fragment.run) + element % fragment.run) * column_step),
        down(row_step),
        across(fragment.run * column_step) {}
  u32 operator[](u32 lane) const { return first + lane / 4 * down + lane % 4 * across; }
  u32 first, down, across;
};

void unpack_matrix(const Warp& warp, const Fragment& fragment, const Operand* words, bool transpose, Matrix& matrix) {
  for (u32 element = 0; element < fragment.tiles() * fragment.run; ++element) {
    const ElementPlace place(fragment, element, transpose ? 1 : fragment.columns, transpose ? fragment.rows : 1);
    const std::array<double, kWarpLanes> values = element_values(warp, fragment, words, element);
    for (u32 lane = 0; lane < kWarpLanes; ++lane) matrix[place[lane]] = values[lane];
  }
}

void pack_matrix(const Instruction& in, const Warp& warp, LaneMask lanes, const Fragment& fragment,
                 const Matrix& matrix) {
  for (u32 word = 0; word < in.dst.size(); ++word) {
    const u32 element = word * 32 / fragment.bits;
    const ElementPlace place(fragment, element, fragment.columns, 1);
    Row row;
    const auto each = [&](auto bits_of_value) {
      for (u32 lane = 0; lane < kWarpLanes; ++lane) row[lane] = bits_of_value(&matrix[place[lane]]);
    };
    const double most = in.has("satfinite") ? 0x1p31 : 0x1p62;
    constexpr RealFormat kHalf = format_of(Type::F16);
    switch (fragment.type) {
      case Type::F16: each([&](const double* at) { return kHalf.encode(at[0]) | kHalf.encode(at[1]) << 16; }); break;
      case Type::F32:
        each([](const double* at) { return std::bit_cast<u32>(canonical(static_cast<float>(*at))); });
        break;
      case Type::F64: each([&](const double* at) { return std::bit_cast<u64>(*at) >> word % 2 * 32; }); break;
      default: each([&](const double* at) { return static_cast<s64>(std::clamp(*at, -most, most - 1)); });
    }
    merge(warp.row(in.dst[word]), row, lanes);
  }
}

void multiply_matrices(const Instruction& in, Warp& warp, LaneMask lanes) {
  const Product product = product_of(in);
  const auto [m, n, k] = product.shape;
  Matrix a, b, sums;
  unpack_matrix(warp, product.a, in.src.data(), false, a);
  unpack_matrix(warp, product.b, &in.src[product.a.words()], true, b);
  unpack_matrix(warp, product.c, &in.src[product.a.words() + product.b.words()], false, sums);
  constexpr u32 kStrip = 8;
  for (u32 column = 0; column < n; column += kStrip) {
    for (u32 step = 0; step < k; ++step) {
      const double* across = &b[step * n + column];
      for (u32 row = 0; row < m; ++row) {
        double* sum = &sums[row * n + column];
        const double factor = a[row * k + step];
#pragma GCC unroll 1
        for (u32 i = 0; i < kStrip; ++i) sum[i] = std::fma(factor, across[i], sum[i]);
      }
    }
  }
  pack_matrix(in, warp, lanes, product.d, sums);
}

// A pass does 128 multiply-adds of f16. Bytes go twice as fast, tf32 half as fast, and f64 a sixteenth.
void bind_product(Instruction& in) {
  const Product product = product_of(in);
  const u32 work =
      product.shape.m * product.shape.n * product.shape.k * product.a.bits * (in.type == Type::F64 ? 4 : 1);
  in.passes = std::min(work / (128 * 16), 255U);
  in.execute = Vectorized<multiply_matrices>::best();
}

void read_product(Statement& s) {
  s.expect_arguments(4, 4);
  if (s.in.is("mma") && s.opcode().find(".col.row") != std::string_view::npos) s.fail("mma takes only .row.col");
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
  s.emit(s.in);
}

constexpr auto kTensorForms = std::to_array<Form>({
    {"mma sync aligned (m16n8k8 m16n8k16) row col <f16 f32> <f16> <f16> <f16 f32>", "", Unit::Tensor, bind_product,
     read_product},
    {"mma sync aligned (m16n8k8 m16n8k16) row col <f32> <bf16> <bf16> <f32>", "", Unit::Tensor, bind_product,
     read_product},
    {"mma sync aligned (m16n8k4 m16n8k8) row col <f32> <tf32> <tf32> <f32>", "", Unit::Tensor, bind_product,
     read_product},
    {"mma sync aligned (m16n8k16 m16n8k32) row col <f16 f32> <e4m3 e5m2> <e4m3 e5m2> <f16 f32>", "", Unit::Tensor,
     bind_product, read_product},
    {"mma sync aligned (m8n8k16 m16n8k16 m16n8k32) row col [satfinite] <s32> <u8 s8> <u8 s8> <s32>", "", Unit::Tensor,
     bind_product, read_product},
    {"mma sync aligned (m8n8k4 m16n8k4 m16n8k8 m16n8k16) row col [rn] <f64> <f64> <f64> <f64>", "", Unit::Tensor,
     bind_product, read_product},
    {"wmma.mma sync [aligned] [row] [col] (m16n16k16 m32n8k16 m8n32k16) <f16 f32> <f16 f32>", "", Unit::Tensor,
     bind_product, read_product},
    {"wmma.mma sync aligned [row] [col] (m16n16k16 m32n8k16 m8n32k16) <f32> <bf16> <bf16> <f32>", "", Unit::Tensor,
     bind_product, read_product},
    {"wmma.mma sync aligned [row] [col] (m16n16k16 m32n8k16 m8n32k16) [satfinite] <s32> <u8 s8> <u8 s8> <s32>", "",
     Unit::Tensor, bind_product, read_product},
    {"wmma.mma sync aligned [row] [col] m16n16k8 <f32> <tf32> <tf32> <f32>", "", Unit::Tensor, bind_product,
     read_product},
    {"wmma.mma sync aligned [row] [col] m8n8k4 [rn] <f64> <f64> <f64> <f64>", "", Unit::Tensor, bind_product,
     read_product},
    {"wmma.load.a sync [aligned] (row col) (m16n16k16 m32n8k16 m8n32k16) [global shared] <f16 bf16 u8 s8>", "",
     Unit::Memory, nullptr, read_wmma_access},
    {"wmma.load.a sync aligned (row col) (m16n16k8 m8n8k4) [global shared] <tf32 f64>", "", Unit::Memory, nullptr,
     read_wmma_access},
    {"wmma.load.b sync [aligned] (row col) (m16n16k16 m32n8k16 m8n32k16) [global shared] <f16 bf16 u8 s8>", "",
     Unit::Memory, nullptr, read_wmma_access},
    {"wmma.load.b sync aligned (row col) (m16n16k8 m8n8k4) [global shared] <tf32 f64>", "", Unit::Memory, nullptr,
     read_wmma_access},
    {"wmma.load.c sync [aligned] (row col) (m16n16k16 m32n8k16 m8n32k16 m16n16k8 m8n8k4) [global shared] <f16 f32 s32 "
     "f64>",
     "", Unit::Memory, nullptr, read_wmma_access},
    {"wmma.store.d sync [aligned] (row col) (m16n16k16 m32n8k16 m8n32k16 m16n16k8 m8n8k4) [global shared] <f16 f32 s32 "
     "f64>",
     "", Unit::Memory, nullptr, read_wmma_access},
    {"ldmatrix sync aligned m8n8 (x1 x2 x4) [trans] [shared] <b16>", "", Unit::Shared, bind_matrix_access,
     read_matrix_access},
    {"stmatrix sync aligned m8n8 (x1 x2 x4) [trans] [shared] <b16>", "", Unit::Shared, bind_matrix_access,
     read_matrix_access},
    {"movmatrix sync aligned m8n8 trans <b16>", "b32 = b32", Unit::Tensor, bind_transpose},
});

}  // namespace

Family tensor_family() { return {"Matrices", kTensorForms}; }

}  // namespace warpline::isa
