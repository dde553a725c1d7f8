#include "arch/core/fetch_unit.h"

#include "arch/core/scheduler.h"
#include "arch/policies/coalescing.h"

namespace warpline::arch {

// Fetching runs ahead of issue, which hides the time of a hit.
FetchUnit::FetchUnit(Island& island, const CacheConfig& cache_config, Client client, u32 core)
    : Part(island),
      line_bytes_(cache_config.line_bytes),
      hit_latency_(client == Client::Constant ? cache_config.latency : 0),
      core_(core),
      client_(client),
      reason_(client == Client::Constant ? Stall::Constant : Stall::Fetch) {}

Stamp FetchUnit::fetch(Wave& wave, u32 line) {
  const u64 address = u64{line} * line_bytes_, offset = address % kMaxLineBytes;
  Packet& packet = fetches_.take();
  const SectorMask sectors = round_sectors(1 << offset / kSectorBytes, line_bytes_);
  packet.start({Operation::Read, client_, static_cast<u16>(core_)}, address / kMaxLineBytes, sectors, *this);
  packet.lanes = std::bit_cast<u64>(&wave);
  answer_ = Stamp::pending(reason_);
  if (!refused_.empty()) {
    refused_.push(packet);
    return answer_;
  }
  asking_ = &packet;
  if (const Cycle retry = cache->offer(packet); retry != kTaken) {
    refused_.push(packet);
    retry_at(retry);
  }
  asking_ = nullptr;
  return answer_;
}

void FetchUnit::tick() {
  while (!refused_.empty()) {
    Packet& packet = refused_.pop();
    if (const Cycle retry = cache->offer(packet); retry != kTaken) {
      refused_.push_front(packet);
      return retry_at(retry);
    }
  }
}

void FetchUnit::complete(Packet& packet, Cycle at) {
  Wave& wave = *std::bit_cast<Wave*>(packet.lanes);
  const u32 line = packet.first_address() >> std::countr_zero(line_bytes_);
  buffer_[line % buffer_.size()] = line;
  fetches_.give_back(packet);
  const Stamp ready(at - hit_latency_, reason_);
  if (&packet == asking_) {
    answer_ = ready;
  } else {
    wave.scheduler->resume(wave, ready);
  }
}

}  // namespace warpline::arch
