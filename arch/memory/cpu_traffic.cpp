#include "arch/memory/cpu_traffic.h"

namespace warpline::arch {

CpuTraffic::CpuTraffic(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config,
                       const AddressMap& map, u32 channel, u64 base)
    : Module(name, partition),
      map_(map),
      channel_(channel),
      base_(base),
      line_bytes_(config.l3.size_kib ? std::min(64U, config.l3.line_bytes) : 64),
      line_count_((u64{config.cpu.footprint_kib} << 10) / line_bytes_),
      interval_(Throughput::cost_of(std::min(
          1e9, line_bytes_ * config.dram.channels * config.clock_mhz / 1000 / config.cpu.gigabytes_per_second))) {}

void CpuTraffic::start(Cycle at) {
  running_ = true;
  wake_at(at);
}

// A footprint that is small beside the interleaving may have no line in this channel.
std::optional<u64> CpuTraffic::next_address() {
  constexpr u32 kMostDraws = 1 << 14;
  for (u32 tried = 0; tried < kMostDraws; ++tried, ++draws_) {
    const u64 address = base_ + split_mix(channel_, draws_) % line_count_ * line_bytes_;
    if (map_.channel_of(map_.home_of(address)) == channel_) return address;
  }
  return std::nullopt;
}

void CpuTraffic::tick() {
  while (running_ && outstanding_ < kMostOutstanding) {
    // It looks in often, so that it notices being stopped.
    if (pace_.free_at() > now()) return wake_at(std::min(pace_.free_at(), now() + 1024));
    const std::optional<u64> address = next_address();
    if (!address) return;
    Packet& packet = packets_.take();
    packet.start({Operation::Read, Client::Cpu}, *address / kSegmentBytes, sectors_of_line(*address, line_bytes_),
                 *this);
    ++outstanding_;
    if (const Cycle retry = lower->try_send(packet); retry != kAccepted) {
      --outstanding_;
      packets_.give_back(packet);
      return retry_at(retry);
    }
    ++draws_;
    ++counters()[Counter::CpuRequests];
    pace_.reserve(now(), interval_);
  }
}

void CpuTraffic::receive_response(Packet& packet, Cycle at) {
  packets_.give_back(packet);
  if (outstanding_-- == kMostOutstanding) wake_at(at);
}

}  // namespace warpline::arch
