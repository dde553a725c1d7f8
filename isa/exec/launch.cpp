#include "isa/exec/launch.h"

#include <fmt/format.h>

#include <cstring>

namespace warpline::isa {

void Launch::prepare() {
  const auto dynamic_base = static_cast<u32>(round_up(program->static_shared_bytes, program->dynamic_shared_alignment));
  shared_bytes = dynamic_shared_bytes ? dynamic_base + dynamic_shared_bytes : program->static_shared_bytes;

  first_stray_load = std::make_shared<std::once_flag>();
  constants.clear();
  for (const auto [source, value] : program->constants.all()) {
    u32 word = value;
    switch (source) {
      case Constant::Source::Literal: break;
      case Constant::Source::ConstantSpace: std::memcpy(&word, memory->host(locate_constant(value)), 4); break;
      case Constant::Source::BlockSize: word = block[value]; break;
      case Constant::Source::GridSize: word = grid[value]; break;
      case Constant::Source::Environment: word = environment[value]; break;
      case Constant::Source::DynamicSharedBase: word += dynamic_base; break;
      case Constant::Source::DynamicSharedBytes: word += dynamic_shared_bytes; break;
    }
    constants.emplace_back().fill(word);
  }

  thread_ids.resize(warps_per_block());
  for (u32 thread = 0; thread < warps_per_block() * kWarpLanes; ++thread) {
    const Dim3 id = block.at(thread);
    for (u32 axis = 0; axis < 3; ++axis) thread_ids[thread / kWarpLanes][axis][thread % kWarpLanes] = id[axis];
  }
}

std::string Launch::describe(const Instruction& in, Dim3 block_id, u32 thread) const {
  const Dim3 id = block.at(thread);
  return fmt::format("kernel {}, block ({},{},{}), thread ({},{},{}), {}", demangle(program->name()), block_id.x,
                     block_id.y, block_id.z, id.x, id.y, id.z, program->describe_origin(in.origin));
}

}  // namespace warpline::isa
