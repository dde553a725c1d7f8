#include "arch/graphics/memory_agent.h"

namespace warpline::arch::graphics {

MemoryAgent::MemoryAgent(const sc_core::sc_module_name& name, Unit& owner, Client client, u32 line_bytes)
    : Unit(name, owner.partition()), owner_(owner), client_(client), line_bytes_(line_bytes) {}

void MemoryAgent::gather(Transfer* transfer, u64 address, u32 bytes, auto visit) {
  constexpr size_t kReach = 64;  // requests that a new piece may join
  for (u32 done = 0; done < bytes;) {
    const u64 at = address + done, line = at - at % line_bytes_;
    const u32 offset = at % kSegmentBytes, size = std::min<u64>(bytes - done, line + line_bytes_ - at);
    const auto recent = std::span(gathered_).last(std::min(kReach, gathered_.size()));
    const auto found = std::ranges::find(recent, line, &LineRequest::line);
    LineRequest& request = found != recent.end() ? **found : *gathered_.emplace_back(&requests_.take());
    if (request.pieces.empty()) {
      const Header header{transfer ? Operation::Read : Operation::Write, client_};
      request.start(header, at / kSegmentBytes, 0, *this, request.contents.data());
      request.line = line;
      request.transfer = transfer;
      if (transfer) ++transfer->outstanding;
    }
    request.words |= low_bits(divide_up(offset + size, 4)) & ~low_bits(offset / 4);
    request.sectors = sectors_of_words(request.words);
    visit(request, request.pieces.emplace_back(Piece{offset, size, nullptr}), done);
    done += size;
  }
}

void MemoryAgent::read(Transfer& transfer, u64 address, u32 bytes, void* into) {
  gather(&transfer, address, bytes, [&](LineRequest&, Piece& piece, u32 done) {
    if (into) piece.into = static_cast<u8*>(into) + done;
  });
}

void MemoryAgent::write(u64 address, u32 bytes, const void* from) {
  static constexpr SegmentData kZeros{};
  gather(nullptr, address, bytes, [&](LineRequest& request, Piece& piece, u32 done) {
    std::memcpy(&request.contents[piece.offset], from ? static_cast<const u8*>(from) + done : kZeros.data(),
                piece.bytes);
  });
}

void MemoryAgent::send() {
  for (LineRequest* request : gathered_) {
    if (reports_writes && !request->transfer && observers().any()) {
      observers().notify(&Observer::drawn,
                         WriteEvent{observers().in_launch(now()), request->request(), request->bytes(), request->data});
    }
    if (const Cycle retry = waiting_.send(*request); retry != kAccepted) retry_at(retry);
  }
  gathered_.clear();
}

void MemoryAgent::tick() {
  const Cycle retry = waiting_.drain();
  retry == kAccepted ? wake_waiters() : retry_at(retry);
}

void MemoryAgent::receive_response(Packet& packet, Cycle at) {
  auto& request = static_cast<LineRequest&>(packet);
  for (const auto [offset, bytes, into] : request.pieces) {
    if (into) std::memcpy(into, &request.contents[offset], bytes);
  }
  if (Transfer* transfer = request.transfer) {
    transfer->ready = std::max(transfer->ready, at);
    if (--transfer->outstanding == 0) owner_.wake(transfer->ready);
  }
  request.pieces.clear();
  requests_.give_back(request);
}

Cycle MemoryGate::try_send(Packet& packet) {
  packet.core = requester_;
  add_to_route(packet);
  const Cycle retry = link->try_send(packet);
  has_refused_ = retry != kAccepted;
  if (has_refused_) remove_from_route(packet);
  outstanding_ += !has_refused_;
  return retry;
}

void MemoryGate::pass_back(Packet& packet, Cycle at) {
  if (--outstanding_ == 0) wake_waiters();
  respond(packet, at);
}

u32 line_bytes_from(const GpuConfig& gpu, Level level) {
  u32 bytes = kMaxLineBytes;
  for (const Level each : {level, Level::Mid, Level::L2, Level::L3}) {
    if (gpu.cache(each).size_kib) bytes = std::min(bytes, gpu.cache(each).line_bytes);
  }
  return bytes;
}

}  // namespace warpline::arch::graphics
