#include "arch/memory/dram.h"

#include <utility>

namespace warpline::arch {
namespace {

Cycle cycles_in(const GpuConfig& config, double nanoseconds) {
  return std::llround(nanoseconds * config.clock_mhz / 1000);
}

}  // namespace

DramChannel::DramChannel(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config,
                         const AddressMap& map, const TlmClock& clock, u32 index)
    : Module(name, partition),
      config_(config.dram),
      map_(map),
      clock_(clock),
      activate_(cycles_in(config, config_.activate_ns)),
      precharge_(cycles_in(config, config_.precharge_ns)),
      row_open_(cycles_in(config, std::max(0.0, config_.row_cycle_ns - config_.precharge_ns - config_.activate_ns))),
      turnaround_(cycles_in(config, config_.turnaround_ns)),
      refresh_interval_(std::max<Cycle>(2, cycles_in(config, config_.refresh_interval_ns))),
      refresh_(std::min(refresh_interval_ / 2, cycles_in(config, config_.refresh_ns))),
      burst_cost_(Throughput::cost_of(config_.burst_bytes * config_.channels * config.clock_mhz / 1000 /
                                      config_.gigabytes_per_second)),
      bank_placement_("hashed", config_.banks),
      scheduler_(Registry<DramScheduler>::make(config_.scheduler, config_, partition.environment(config, index))),
      banks_(config_.banks, {.opening = activate_}, &local_arena()),
      next_refresh_(refresh_interval_ * (index + 1) / config_.channels) {
  socket.bind(*this);
  queue_.reserve(config_.queue);
  payloads_.reserve(config_.queue);
}

void DramChannel::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
  delay = clock_.delay_until(clock_.cycle_after(delay) + config_.latency);
}

tlm::tlm_sync_enum DramChannel::nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                                sc_core::sc_time&) {
  if (phase != tlm::BEGIN_REQ) return tlm::TLM_COMPLETED;
  if (queue_.size() >= config_.queue) {
    held_ = &payload;
    return tlm::TLM_ACCEPTED;
  }
  enqueue(payload);
  phase = tlm::END_REQ;
  return payload.is_write() ? tlm::TLM_COMPLETED : tlm::TLM_UPDATED;
}

void DramChannel::enqueue(tlm::tlm_generic_payload& payload) {
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
  const u64 address = payload.get_address();
  const auto row = static_cast<u32>(map_.within_channel(address) >> std::countr_zero(config_.row_bytes));
  const u32 shift = std::countr_zero(config_.burst_bytes);
  const u64 bursts = ((address + payload.get_data_length() - 1) >> shift) - (address >> shift) + 1;
  queue_.push_back(
      {now(), row, static_cast<u8>(bank_placement_.place_of(row)), static_cast<u8>(bursts), payload.is_read()});
  payloads_.push_back(&payload);
  wake_at(std::max(now(), bus_.free_at()));
}

void DramChannel::tick() {
  if (now() >= next_refresh_) {
    const Cycle latest = now() - (now() - next_refresh_) % refresh_interval_;
    next_refresh_ = latest + refresh_interval_;
    bus_.reserve(latest, refresh_ * Throughput::kOneCycle);
    for (Queue::Bank& bank : banks_) bank = {.opening = activate_, .closable = latest + refresh_};
  }
  while (!queue_.empty() && bus_.free_at() <= now()) {
    const Cycle turned = std::max(now(), bus_.free_at() + turnaround_);
    const Queue queue{queue_, banks_, now(), {reading_ ? turned : now(), reading_ ? now() : turned}};
    const size_t index = scheduler_->pick(queue);
    if (index >= queue.size())
      throw InputError("the DRAM scheduler " + quote(config_.scheduler) + " picked no request");
    // Another request may come that can go sooner.
    if (const Cycle delay = queue.outlook(index).delay; delay > 0) return wake_at(now() + delay);
    serve(index, queue);
    if (tlm::tlm_generic_payload* payload = std::exchange(held_, nullptr)) {
      enqueue(*payload);
      call_back(*payload, payload->is_write() ? tlm::BEGIN_RESP : tlm::END_REQ, now());
    }
  }
  if (!queue_.empty()) wake_at(bus_.free_at());
}

void DramChannel::serve(size_t index, const Queue& queue) {
  const Queue::Request request = queue_[index];
  Queue::Bank& bank = banks_[request.bank];
  ++counters()[bank.open_row == request.row ? Counter::DramRowHits : Counter::DramRowMisses];
  bank.row_ready = queue.row_ready(request);
  bank.open_row = request.row;
  bank.opening = precharge_ + activate_;
  reading_ = request.is_read;
  bus_.reserve(now(), burst_cost_ * request.bursts);
  bank.closable = std::max(bus_.free_at(), bank.row_ready + row_open_);
  if (request.is_read) call_back(*payloads_[index], tlm::BEGIN_RESP, bus_.free_at() + config_.latency);
  queue_.erase(queue_.begin() + static_cast<std::ptrdiff_t>(index));
  payloads_.erase(payloads_.begin() + static_cast<std::ptrdiff_t>(index));
}

void DramChannel::call_back(tlm::tlm_generic_payload& payload, tlm::tlm_phase phase, Cycle at) {
  sc_core::sc_time delay = clock_.delay_until(at);
  socket->nb_transport_bw(payload, phase, delay);
}

}  // namespace warpline::arch
