#include "arch/memory/memory_bridge.h"

#include <fmt/format.h>

namespace warpline::arch {

MemoryBridge::MemoryBridge(const sc_core::sc_module_name& name, ChipPartition& partition, const TlmClock& clock,
                           isa::GlobalMemory& storage, u32 channel, bool is_foreign)
    : Module(name, partition), clock_(clock), storage_(storage), channel_(channel), is_foreign_(is_foreign) {
  socket.bind(*this);
  if (!is_foreign) return;
  responses_to_end_.emplace("responses_to_end");
  SC_METHOD(end_responses);
  sensitive << responses_to_end_->get_event();
  dont_initialize();
}

MemoryBridge::Transaction& MemoryBridge::describe(Packet& packet) {
  const u32 first = kSectorBytes * std::countr_zero(packet.sectors);
  const u32 length = kSectorBytes * std::bit_width(packet.sectors) - first;
  const bool is_write = packet.operation == Operation::Write;
  const ByteMask bytes = is_write && is_foreign_ ? packet.bytes() : 0;
  const bool has_gaps = bytes && bytes != bytes_in(low_bits(length / kSectorBytes) << first / kSectorBytes);
  Transaction& transaction = transactions_.take();
  Contents*& own = is_foreign_ ? transaction.contents : unread_;
  Contents& contents = *(own ? own : own = arena().zeroed<Contents>(1));
  transaction.packet = &packet;
  transaction.set_mm(this);
  transaction.acquire();
  transaction.set_command(is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  transaction.set_address(packet.address() + first);
  transaction.set_data_ptr(&contents.data[first]);
  if (is_write && is_foreign_) copy_sectors(contents.data.data(), storage_.host(packet.address()), packet.sectors);
  transaction.set_data_length(length);
  transaction.set_streaming_width(length);
  transaction.set_byte_enable_ptr(has_gaps ? contents.enables.data() : nullptr);
  transaction.set_byte_enable_length(has_gaps ? length : 0);
  transaction.set_dmi_allowed(false);
  transaction.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  for (u32 byte = 0; has_gaps && byte < length; ++byte) {
    contents.enables[byte] = bytes >> (first + byte) & 1 ? TLM_BYTE_ENABLED : TLM_BYTE_DISABLED;
  }
  return transaction;
}

Cycle MemoryBridge::try_send(Packet& packet) {
  if (requesting_) return kNever;
  if (next_request_ > now()) return next_request_;
  Transaction& transaction = describe(packet);
  partition().count_for(packet.launch);
  const u32 bytes = kSectorBytes * count_sectors(packet.sectors);
  counters()[transaction.is_write() ? Counter::DramWriteBytes : Counter::DramReadBytes] += bytes;
  if (observers().any())
    observers().notify(&Observer::reached_dram,
                       DramEvent{observers().in_launch(now()), channel_, packet.request(), bytes});
  outstanding_ += is_foreign_;
  if (is_foreign_) wake_at(now() + 1);

  requesting_ = &transaction;
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay = clock_.delay_until(now());
  const tlm::tlm_sync_enum status = socket->nb_transport_fw(transaction, phase, delay);
  if (status == tlm::TLM_ACCEPTED) return kAccepted;
  requesting_ = nullptr;
  const Cycle at = clock_.cycle_after(delay);
  if (status == tlm::TLM_UPDATED && phase == tlm::END_REQ) {
    next_request_ = at;
    return kAccepted;
  }
  if (status == tlm::TLM_UPDATED) {
    phase = tlm::END_RESP;
    socket->nb_transport_fw(transaction, phase, delay);
  }
  finish(transaction, at);
  return kAccepted;
}

tlm::tlm_sync_enum MemoryBridge::nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                                 sc_core::sc_time& delay) {
  const Cycle at = clock_.cycle_after(delay);
  if (&payload == requesting_) {
    requesting_ = nullptr;
    next_request_ = at;
    partition().unblock();
  }
  if (phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
  auto& transaction = static_cast<Transaction&>(payload);
  // Some targets, DRAMSys among them, ignore what this call returns and wait for a call with END_RESP.
  if (is_foreign_) {
    transaction.acquire();
    responses_to_end_->notify(transaction, delay);
  }
  finish(transaction, at);
  return is_foreign_ ? tlm::TLM_ACCEPTED : tlm::TLM_COMPLETED;
}

void MemoryBridge::end_responses() {
  while (Transaction* transaction = responses_to_end_->get_next_transaction()) {
    tlm::tlm_phase phase = tlm::END_RESP;
    sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
    socket->nb_transport_fw(*transaction, phase, delay);
    transaction->release();
  }
}

void MemoryBridge::finish(Transaction& transaction, Cycle at) {
  if (!transaction.is_response_ok()) {
    throw Fault(fmt::format("memory channel {} answered {} for address {:#x}", channel_,
                            transaction.get_response_string(), transaction.get_address()));
  }
  Packet& packet = *transaction.packet;
  transaction.release();
  if (is_foreign_) {
    foreign_responses_.emplace(at, &packet);
  } else {
    respond(packet, at);
  }
}

void MemoryBridge::free(tlm::tlm_generic_payload* payload) {
  if (is_foreign_) payload->reset();
  transactions_.give_back(static_cast<Transaction&>(*payload));
}

// Keeps the rounds coming, and with them SystemC's time, while a foreign memory works. A response for a cycle that has
// been run already is taken at once.
void MemoryBridge::tick() {
  for (; !foreign_responses_.empty() && foreign_responses_.begin()->first <= now(); --outstanding_) {
    respond(*foreign_responses_.extract(foreign_responses_.begin()).mapped(), now());
  }
  if (outstanding_) wake_at(now() + 1);
}

}  // namespace warpline::arch
