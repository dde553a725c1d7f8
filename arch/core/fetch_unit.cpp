#include "arch/core/fetch_unit.h"

namespace warpline::arch {

FetchUnit::FetchUnit(const sc_core::sc_module_name& name, ChipPartition& partition, const CacheConfig& config,
                     Client client)
    : Module(name, partition),
      line_bytes_(config.line_bytes),
      hit_latency_(config.latency),
      client_(client),
      reason_(client == Client::Constant ? Stall::Constant : Stall::Fetch) {}

ReadyCycle FetchUnit::fetch(Wave& wave, u32 line) {
  if (buffer_[line % buffer_.size()] == line) return {};
  const u64 address = u64{line} * line_bytes_;
  Header header = wave.header(Operation::Read, client_);
  header.origin = isa::kNowhere;  // the line is for many instructions
  Fetch& packet = fetches_.take();
  packet.start(header, address / kSegmentBytes, sectors_of_line(address, line_bytes_), *this);
  packet.wave = &wave;
  sending_ = &packet;
  sent_ready_ = ReadyCycle::pending(reason_);
  if (const Cycle retry = to_cache_.send(packet); retry != kAccepted) retry_at(retry);
  sending_ = nullptr;
  return sent_ready_;
}

void FetchUnit::tick() {
  if (const Cycle retry = to_cache_.drain(); retry != kAccepted) retry_at(retry);
}

// Fetching runs ahead of issue, which hides the time of a hit.
void FetchUnit::receive_response(Packet& packet, Cycle at) {
  auto& fetched = static_cast<Fetch&>(packet);
  Wave& wave = *fetched.wave;
  const u32 line = packet.first_address() >> std::countr_zero(line_bytes_);
  buffer_[line % buffer_.size()] = line;
  fetches_.give_back(fetched);
  const ReadyCycle ready(at - hit_latency_, reason_);
  if (&packet == sending_) {
    sent_ready_ = ready;
  } else {
    schedulers[wave.scheduler]->resume(wave, ready);
  }
}

}  // namespace warpline::arch
