#include "arch/core/async/cluster_port.h"

#include "arch/core/async/tma.h"
#include "arch/core/lsu/memory_instruction.h"

namespace warpline::arch {
namespace {

using News = PeerMessage::Kind;

constexpr u32 kBlockNumberBits = 48;

// The distinct aligned pieces of `bytes` that these lanes touch.
u32 count_pieces(const isa::Access& access, LaneMask lanes, u32 bytes) {
  Row pieces;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) pieces[lane] = access.address[lane] / bytes;
  return std::popcount(first_of_each(pieces, lanes));
}

}  // namespace

// From now on any block of its cluster may send it something.
void ClusterPort::join(ResidentBlock& block) {
  partition().await_response(kCoreNetwork);
  block.block.network = this;
  block.peers_left = block.kernel->launch.blocks_per_cluster();
  members_.push_back(&block);
}

void ClusterPort::send_to_switch(PeerMessage message, u64 payload, Cycle arrival) {
  partition().send(network_, arrival - switch_latency(config_), payload, message.as_tag());
}

Cycle ClusterPort::occupy_wires(Cycle earliest, u32 headers, u32 sectors) {
  const BlockClusterConfig& network = config_.block_clusters;
  counters()[Counter::ClusterBytes] += u64{kSectorBytes} * sectors;
  return wires_.reserve(earliest, Throughput::cost_of(headers * network.header_cycles +
                                                      sectors * kSectorBytes / network.bytes_per_cycle));
}

void ClusterPort::announce(const isa::Block& from, u32) {
  const auto member = std::ranges::find(members_, &from, [](const ResidentBlock* block) { return &block->block; });
  tell_all(**member, from.done() ? News::Exit : News::Arrival);
}

void ClusterPort::tell_all(const ResidentBlock& from, News kind) {
  for (u32 rank = 0; rank < from.kernel->launch.blocks_per_cluster(); ++rank) {
    const u64 address =
        u64{from.kernel->number} << kBlockNumberBits | (from.number_of_rank(rank) & low_bits(kBlockNumberBits));
    send_to_switch({kind, static_cast<u8>(from.block.rank), from.cores[rank]}, address,
                   now() + config_.block_clusters.barrier_latency);
  }
}

void ClusterPort::hear(PeerMessage news, u64 address) {
  ResidentBlock& block = blocks->find_block(address >> kBlockNumberBits, address);
  if (news.kind != News::Departure) {
    isa::hear_arrival(block.block, news.rank,
                      news.kind == News::Exit ? ~0U : block.block.cluster_arrivals[news.rank] + 1);
    return blocks->resume_released(block, {now(), Stall::Barrier});
  }
  if (--block.peers_left > 0) return;
  partition().got_response(kCoreNetwork);
  std::erase(members_, &block);
  blocks->end_block(block);
}

// Each line that it touches has a header. An atomic's operands are not packed: four lanes take a sector.
Cycle ClusterPort::send(MemoryInstruction& instruction) {
  const isa::Access& access = instruction.any_warp();
  const isa::Kind kind = instruction.decoded->kind;
  const ResidentBlock& from = *instruction.wave->home;
  ++counters()[Counter::ClusterAccesses];
  Cycle departure = now();
  instruction.outstanding = 0;
  for (u32 rank = 0; rank < from.kernel->launch.blocks_per_cluster(); ++rank) {
    const LaneMask lanes = isa::lanes_for_rank(access, rank);
    if (!lanes) continue;
    u32 sectors = kind == isa::Kind::Load ? 0 : count_pieces(access, lanes, kSectorBytes);
    if (kind == isa::Kind::Atomic) sectors = std::max<u32>(sectors, std::popcount(lanes) / 4);
    departure = occupy_wires(now(), count_pieces(access, lanes, kSegmentBytes), sectors);
    ++instruction.outstanding;
    send_to_switch({News::Access, static_cast<u8>(rank), from.cores[rank]}, std::bit_cast<u64>(&instruction),
                   departure + config_.block_clusters.latency);
  }
  return departure;
}

// The instruction belongs to another core, which leaves these lanes of it alone until the response.
void ClusterPort::serve(MemoryInstruction& instruction, u32 rank) {
  const isa::Instruction& in = *instruction.decoded->in;
  isa::Access& access = *instruction.warps[0];
  ResidentBlock& target = blocks->find_block(instruction.header.launch, instruction.wave->home->number_of_rank(rank));
  partition().count_for(instruction.header.launch);
  const LaneMask lanes = isa::lanes_for_rank(access, rank);
  const bool is_load = in.kind == isa::Kind::Load, is_atomic = in.kind == isa::Kind::Atomic;
  const u32 passes = shared_memory->passes_of({access.address, lanes, access.bytes, is_load, is_atomic}).needed;
  Cycle departure = shared_memory->occupy_banks(Throughput::cost_of(passes * config_.shared.pass_cycles));
  isa::perform_remote(in, target.block, access);
  if (!is_load) mbarriers->note_write(target.block);
  if (is_load || is_atomic) {
    departure = occupy_wires(departure, count_pieces(access, lanes, kSegmentBytes),
                             in.dst.empty() ? 0 : count_pieces(access, lanes, kSectorBytes));
  }
  send_to_switch({News::AccessDone, 0, instruction.header.core}, std::bit_cast<u64>(&instruction),
                 departure + config_.block_clusters.latency);
}

void ClusterPort::send(BulkPiece& piece, u32 rank) {
  const bool is_from_here = piece.job->copy.route == isa::BulkCopy::Route::Peer;
  const Cycle departure = is_from_here ? occupy_wires(now(), 0, divide_up(piece.run.bytes, kSectorBytes)) : now();
  send_to_switch({News::Bytes, static_cast<u8>(rank), piece.job->wave->home->cores[rank]}, std::bit_cast<u64>(&piece),
                 departure + (is_from_here ? config_.block_clusters.latency : 2 * switch_latency(config_)));
}

void ClusterPort::acknowledge(BulkPiece& piece) {
  send_to_switch({News::BytesDone, 0, piece.job->header.core}, std::bit_cast<u64>(&piece),
                 now() + config_.block_clusters.latency);
}

void ClusterPort::receive(const Message& message) {
  const PeerMessage news = PeerMessage::in(message.tag);
  auto* const instruction = std::bit_cast<MemoryInstruction*>(message.payload);
  auto* const piece = std::bit_cast<BulkPiece*>(message.payload);
  switch (news.kind) {
    case News::Access: return serve(*instruction, news.rank);
    case News::AccessDone:
      if (--instruction->outstanding == 0) ordering->came_back(*instruction);
      return;
    case News::Bytes: return tma->receive_piece(*piece, news.rank);
    case News::BytesDone: return tma->piece_landed(*piece);
    default: return hear(news, message.payload);
  }
}

}  // namespace warpline::arch
