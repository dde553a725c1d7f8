// How a matrix is spread over the registers of a warp. mma and wmma share one layout.
#pragma once

#include "isa/instruction.h"

namespace warpline::isa {

class Statement;

struct MatrixShape {
  u32 m, n, k;
};

MatrixShape shape_of(const Instruction& in);

// A is m by k, B is n by k, and the accumulators are m by n. A matrix is cut into tiles of 8 rows, which follow each
// other down, then across. In a tile, lane L has `run` neighbouring elements of row L / 4.
struct Fragment {
  static Fragment of_factor(Type type, u32 rows, u32 columns) {
    return {type, bits_of(type), rows, columns, std::max(32 / bits_of(type), 1U)};
  }
  static Fragment of_accumulator(Type type, MatrixShape shape) { return {type, bits_of(type), shape.m, shape.n, 2}; }

  u32 elements() const { return rows * columns / kWarpLanes; }
  u32 tiles() const { return elements() / run; }
  u32 first_row(u32 tile) const { return tile % (rows / 8) * 8; }
  u32 first_column(u32 tile) const { return tile / (rows / 8) * 4 * run; }
  // Which of a lane's elements, and of which lane.
  std::pair<u32, u32> locate(u32 row, u32 column) const {
    return {(column / (4 * run) * (rows / 8) + row / 8) * run + column % run, row % 8 * 4 + column / run % 4};
  }
  u32 words() const { return elements() * bits / 32; }
  // The type of the registers that PTX names.
  Type register_type() const { return bits == 64 ? Type::B64 : Type::B32; }

  Type type;
  u32 bits, rows, columns, run;
};

inline bool is_sparse(const Instruction& in) { return in.has("sp") || in.has("sp::ordered_metadata"); }
// A sparse A keeps half of its columns, in the fragment `kept`. Returns the column that one of them stands for.
u32 dense_column(const Instruction& in, const Fragment& kept, const Row& metadata, u32 row, u32 column);
// Reads the last two arguments of a sparse product, from `first` on: the metadata, and which lanes hold it.
void read_sparsity(Statement& statement, size_t first, const Fragment& kept);

// A wmma fragment of f16 factors always has eight registers, in which the values repeat.
inline u32 wmma_factor_words(const Fragment& fragment) { return fragment.type == Type::F16 ? 8 : fragment.words(); }

// The words of the vector of registers that holds a fragment.
Operands read_fragment(Statement& statement, size_t argument, const Fragment& fragment, u32 words, bool is_written);

// The instructions that move fragments.
void bind_matrix_access(Instruction& in);
void read_matrix_access(Statement& statement);
void bind_transpose(Instruction& in);
void read_wmma_access(Statement& statement);

}  // namespace warpline::isa
