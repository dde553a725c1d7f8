// A launch as the cores see it, with everything about an instruction's timing worked out once.
#pragma once

#include <span>

#include "arch/base/packet.h"
#include "arch/memory/loans.h"

namespace warpline::arch {

constexpr u32 kMaxRegisterBanks = 8;

struct BankReads {
  std::array<u8, kMaxRegisterBanks> of_bank{};
  u8 total = 0;
  u8 cycles = 0;  // if no other instruction wants the banks
};

struct Step {
  static constexpr u32 kFewPlaces = 4;

  const isa::Instruction* in = nullptr;
  // Scoreboard entries: those that the instruction writes, then those that it only reads. The last is repeated until
  // there are kFewPlaces.
  const u32* places = nullptr;
  std::array<u32, kFewPlaces> first_places{};
  u32 last_written = 0;
  u16 write_count = 0, place_count = 0;
  isa::Unit unit = isa::Unit::Integer;  // what must be free for it to issue
  isa::Kind kind = isa::Kind::Compute;
  u8 access_rows = 0;
  u8 single_operations = 0, double_operations = 0;
  bool releases = false, acquires = false;  // beyond the block
  bool is_plain = false;                    // it only computes, in a pipe
  u32 guard_place = 0;                      // 0 if it has no guard
  u32 latency = 0;
  u32 hold = 0;  // cycles until the wave can issue again, for a step of control that changes no flow
  u32 cost = 0, shared_pipe_cost = 0;    // for its pipe, and for the one that pipe shares
  u32 code_line = 0, constant_line = 0;  // 0 if it needs none
  std::array<BankReads, 2> bank_reads;   // on its own, and straight after the instruction before it
  Hints global{}, local{};
};

class Job {
 public:
  struct Addresses {
    u64 code = 0, local = 0;
  };

  Job(const GpuConfig& config, const isa::Launch& of_launch, const Occupancy& with_occupancy, Addresses addresses,
      Loans& of_memory);

  // Local memory is interleaved: a line holds the same word of all 32 lanes.
  static u64 local_bytes_per_warp(const isa::Program& program) { return round_up(program.local_bytes, 4) * kWarpLanes; }
  static u64 local_offset(u32 lane, u64 byte) { return byte / 4 * kMaxLineBytes + u64{4} * lane + byte % 4; }
  u64 local_base(u64 core, u32 slot) const { return local_base_ + (core * warps_per_core_ + slot) * local_stride_; }

  const isa::Launch& launch;
  Loans& loans;
  const Occupancy occupancy;
  const u64 code_address;
  const bool has_special_buffers;
  std::vector<Step> steps;
  u32 waves_per_block;

 private:
  void list_places();

  std::vector<u32> places_;
  u64 local_base_, local_stride_;
  u32 warps_per_core_;
};

}  // namespace warpline::arch
