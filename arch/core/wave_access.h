// A wave's memory instruction, from issue until its last request is answered.
#pragma once

#include "arch/base/ticket.h"
#include "arch/core/wave.h"

namespace warpline::arch {

class AccessUnit;

struct alignas(64) WaveAccess final : LaneWork, TicketHolder {
  void complete(Packet& packet, Cycle at) override;
  void expect_answer(const Packet& packet) override;
  ByteMask bytes_of(const Packet& packet) const override { return bytes_of(piece_of(packet)); }
  void redeem(u16 note, SectorMask sectors) override;
  ByteMask needed_bytes(u16 note, SectorMask sectors) const override;
  void take_bytes(u16 note, SectorMask sectors, const u8* block) override;

  static Piece piece_of(const Packet& packet) {
    return {packet.lanes, packet.block, packet.words, packet.sectors, packet.form.row, isa::Space(packet.form.space)};
  }
  const isa::Access& any_warp() const { return *warps[warps[0] ? 0 : 1]; }
  Operation operation() const {
    if (step->kind == isa::Kind::Store) return Operation::Write;
    return step->kind == isa::Kind::Atomic ? Operation::Atomic : Operation::Read;
  }

  // These are about the lanes of one piece, whose bytes lie in `block`.
  ByteMask bytes_of(const Piece& piece) const;
  void store(const Piece& piece, u8* block) const;
  void load(const Piece& piece, const u8* block) {
    if (run_row) return load_run(piece, block);
    const u32 first = std::countr_zero(piece.lanes), lane = first % kWarpLanes;
    isa::Access& only = *warps[first / kWarpLanes];
    is_delivered = false;
    // Scattered words come one at a time.
    if (piece.lanes == u64{1} << first && only.bytes == 4 && piece.space == isa::Space::Global && !only.texels) {
      std::memcpy(&only.data[0][lane], block + only.address[lane] % kMaxLineBytes, 4);
    } else {
      load_several(piece, block);
    }
  }
  void load_run(const Piece& piece, const u8* block) const;
  void load_several(const Piece& piece, const u8* block) const;

  AccessUnit* unit = nullptr;
  Cycle ready = 0;
  u32 unanswered = 0;
  bool takes_bytes = false;            // from the answers to its reads
  bool has_borrowed = false;           // see loans.h
  bool is_delivered = false;           // the registers have all that has been loaded
  Priority policy = Priority::Normal;  // from createpolicy

  const Step* step = nullptr;
  WaveAccess* next = nullptr;
  Wave* wave = nullptr;
  Scheduler* scheduler = nullptr;
  u32 epoch = 0, copy_group = 0;
  u32 latency = 0;             // that the unit adds to the last answer
  std::array<u16, 2> slots{};  // of its warps, which may have new owners before a store is sent
  Cycle issued = 0;
  Row* run_row = nullptr;  // a load of one run goes straight to this register, and gives up its `warps` early
};

}  // namespace warpline::arch
