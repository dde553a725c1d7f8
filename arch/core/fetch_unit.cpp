#include "arch/core/fetch_unit.h"

#include "arch/core/scheduler.h"
#include "arch/policies/coalescing.h"

namespace warpline::arch {

// Fetching runs ahead of issue, which hides the time of a hit.
FetchUnit::FetchUnit(const sc_core::sc_module_name& name, Island& island, const CacheConfig& cache_config,
                     Client client, u32 core)
    : Module(name, island),
      line_bytes_(cache_config.line_bytes),
      hit_latency_(client == Client::Constant ? cache_config.latency : 0),
      core_(core),
      client_(client),
      reason_(client == Client::Constant ? Stall::Constant : Stall::Fetch) {}

Stamp FetchUnit::fetch(Wave& wave, u32 line) {
  const u64 address = u64{line} * line_bytes_, offset = address % kMaxLineBytes;
  Fetch& packet = fetches_.take();
  const SectorMask sectors = round_sectors(1 << offset / kSectorBytes, line_bytes_);
  packet.start({address - offset, sectors, Operation::Read, client_, core_}, bytes_in(sectors), nullptr, *this);
  packet.wave = &wave;
  packet.line = line;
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

void FetchUnit::complete(Packet& packet, Island&, Cycle at) {
  auto& done = static_cast<Fetch&>(packet);
  Wave& wave = *done.wave;
  buffer_[done.line % buffer_.size()] = done.line;
  fetches_.give_back(done);
  const Stamp ready(at - hit_latency_, reason_);
  if (&packet == asking_) {
    answer_ = ready;
  } else {
    wave.scheduler->resume(wave, ready);
  }
}

}  // namespace warpline::arch
