// How the fixed units reach memory.
#pragma once

#include "arch/graphics/unit.h"
#include "arch/protocol/output_queue.h"

namespace warpline::arch::graphics {

// Coalesces a unit's reads, or its writes, into a request for each line. Requests leave in order.
class MemoryAgent final : public Unit, private Requester {
 public:
  MemoryAgent(const sc_core::sc_module_name& name, Unit& owner, Client client, u32 line_bytes);

  MemoryOutput lower{"lower"};
  bool reports_writes = false;  // to observers, as pixels that have been drawn

  // Without bytes of the caller's, only the time matters. A write is of whole words.
  void read(Transfer& transfer, u64 address, u32 bytes, void* into = nullptr);
  void write(u64 address, u32 bytes, const void* from = nullptr);
  // Sends what has been gathered since the last call.
  void send();
  bool is_free(Unit& asker) { return holds_for(asker, waiting_.empty()); }

 private:
  struct Piece {
    u32 offset, bytes;
    u8* into;
  };
  struct LineRequest : Packet {
    u64 line;
    Transfer* transfer;
    std::vector<Piece> pieces;
    SegmentData contents;
  };

  // Calls `visit(request, piece, bytes before it)` for each line. A write has no transfer.
  void gather(Transfer* transfer, u64 address, u32 bytes, auto visit);
  void receive_response(Packet& packet, Cycle at) override;
  void tick() override;

  Unit& owner_;
  Client client_;
  u32 line_bytes_;
  std::vector<LineRequest*> gathered_;
  OutputQueue waiting_{lower, local_arena()};
  Pool<LineRequest> requests_{arena(), local_arena()};
};

// Before a link. It gives requests the number that their responses are routed by, and knows when all have come back.
class MemoryGate final : public Unit, public MemoryPort, private Waypoint {
 public:
  MemoryGate(const sc_core::sc_module_name& name, ChipPartition& partition, u16 requester)
      : Unit(name, partition), Waypoint(partition), requester_(requester) {}

  MemoryOutput link{"link"};

  Cycle try_send(Packet& packet) override;
  bool is_idle(Unit& asker) { return holds_for(asker, outstanding_ == 0 && !has_refused_); }

 private:
  void pass_back(Packet& packet, Cycle at) override;

  u16 requester_;
  u32 outstanding_ = 0;
  bool has_refused_ = false;
};

// The longest request that a level's cache takes or, if there is none, that all beyond the link do.
u32 line_bytes_from(const GpuConfig& gpu, Level level);

}  // namespace warpline::arch::graphics
