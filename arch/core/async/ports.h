// How a core reaches the units that work beside its waves, and they the rest of it.
#pragma once

#include "arch/core/ports.h"
#include "arch/core/resident_block.h"
#include "isa/exec/access.h"

namespace warpline::arch {

struct BulkPiece;
struct MemoryInstruction;

// A module that is tested alone may leave these open.
template <class Interface>
using OptionalPort = sc_core::sc_port<Interface, 1, sc_core::SC_ZERO_OR_MORE_BOUND>;

class BlocksPort : public virtual sc_core::sc_interface {
 public:
  // It is resident, and has this in the low 48 bits of its number.
  virtual ResidentBlock& find_block(u16 launch, u64 number) = 0;
  // Takes away one of its holds.
  virtual void let_go(ResidentBlock& block) = 0;
  virtual void end_block(ResidentBlock& block) = 0;
  // Resumes the waves of `block.block.released`.
  virtual void resume_released(ResidentBlock& block, ReadyCycle at) = 0;
};

// The memory pipeline, as the other units see it.
class OrderingPort : public virtual sc_core::sc_interface {
 public:
  // For a write that fences must wait for. Returns what `end_write` needs.
  virtual u32 begin_write() = 0;
  virtual void end_write(u32 epoch) = 0;
  // Later loads do not get what the L1 holds now.
  virtual void acquire() = 0;
  // The lanes that went to other blocks have their results.
  virtual void came_back(MemoryInstruction& instruction) = 0;
};

class MbarrierPort : public virtual sc_core::sc_interface {
 public:
  // Carries out one warp's access to its own block. If the result is pending, the unit has kept a copy to
  // finish; after a test, it then resumes the wave.
  virtual ReadyCycle issue(Wave& wave, isa::Warp& warp, isa::Access& access) = 0;
  // Something else may have ended a phase.
  virtual void note_write(const isa::Block& block) = 0;
  virtual void note_copy_ended(const Wave& wave, Cycle issued, Cycle at) = 0;
  // A fence between shared memory's proxies. Returns when it is over.
  virtual Cycle fence() = 0;
};

class TmaPort : public virtual sc_core::sc_interface {
 public:
  // Issues the wave's bulk instruction. Returns whether the wave has to wait for room, and will be resumed.
  virtual bool issue(Wave& wave, LaneMask lanes) = 0;
  virtual void forget_maps() = 0;
  // Bytes from another core, for its cluster's block of this rank; and the news that our own have landed there.
  virtual void receive_piece(BulkPiece& piece, u32 rank) = 0;
  virtual void piece_landed(BulkPiece& piece) = 0;
};

class WarpgroupPort : public virtual sc_core::sc_interface {
 public:
  // Takes the time of the wave's wgmma.
  virtual void issue(Wave& wave) = 0;
};

class PeersPort : public virtual sc_core::sc_interface {
 public:
  virtual void join(ResidentBlock& block) = 0;
  // The block ends once its whole cluster has done this.
  virtual void depart(ResidentBlock& block) = 0;
  // Returns when its last request leaves.
  virtual Cycle send(MemoryInstruction& instruction) = 0;
  // Bytes that came from memory are not sent again: the interconnect delivers them to each receiver.
  virtual void send(BulkPiece& piece, u32 rank) = 0;
  virtual void acknowledge(BulkPiece& piece) = 0;
};

}  // namespace warpline::arch
