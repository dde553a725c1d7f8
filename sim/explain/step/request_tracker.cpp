#include "sim/explain/step/request_tracker.h"

#include <fmt/format.h>

#include <utility>

#include "sim/explain/text.h"

namespace warpline::explain {
namespace {

using arch::Level;
using Place = RequestPath::Place;
using Point = arch::RequestEvent::Point;

u64 first_byte_of(const arch::Request& request) {
  return request.address + u64{arch::kSectorBytes} * std::countr_zero(request.sectors);
}

std::string outcome_of(const arch::CacheEvent& event, arch::SectorMask pending) {
  const arch::Request& request = event.request;
  if (event.bypassed) return "bypassed";
  if (request.operation == arch::Operation::Write) return event.hits ? "write hit" : "write miss";
  if (event.hits == request.sectors) return event.hits & pending ? "miss, merged with a fill under way" : "hit";
  if (!event.hits) return "miss";
  return fmt::format("miss in {} of {} sectors", std::popcount<u32>(request.sectors & ~event.hits),
                     std::popcount(request.sectors));
}

}  // namespace

void RequestTracker::begin_launch(const arch::GpuConfig& config, const isa::GlobalMemory& memory, Cycle first_cycle) {
  flush();
  config_ = &config;
  memory_ = &memory;
  first_cycle_ = first_cycle;
}

void RequestTracker::flush() {
  while (!open_.empty()) close(open_.begin());
}

// A fill is a packet of its own, on behalf of the request that missed. Without a packet, the oldest such request
// serves.
RequestTracker::OpenRequests::iterator RequestTracker::find(const arch::Request& request, const void* packet) {
  auto cause = open_.end();
  for (auto [open, end] = open_.equal_range(request.address); open != end; ++open) {
    const arch::Request& own = open->second.path.request;
    if (std::tie(own.core, own.warp, own.pc) != std::tie(request.core, request.warp, request.pc)) continue;
    if (!packet || std::ranges::count(open->second.packets, packet)) return open;
    if (open->second.unsent_fills && cause == open_.end()) cause = open;
  }
  if (cause != open_.end()) {
    --cause->second.unsent_fills;
    cause->second.packets.push_back(packet);
  }
  return cause;
}

void RequestTracker::add_stop(Open& open, Cycle cycle, Place place, std::string text) const {
  open.path.stops.push_back({first_cycle_ + cycle, place, std::move(text)});
}

void RequestTracker::close(OpenRequests::iterator open) {
  RequestPath path = std::move(open->second.path);
  open_.erase(open);
  has_missed_ = nullptr;
  std::ranges::stable_sort(path.stops, {}, &RequestPath::Stop::cycle);
  done_(std::move(path));
}

void RequestTracker::request_passed(const arch::RequestEvent& event) {
  const arch::Request& request = event.request;
  const std::string value_read = std::exchange(value_read_, "");
  auto found = event.point == Point::Coalesced ? open_.end() : find(request, event.packet);
  if (found == open_.end()) {
    const bool begins =
        event.point == Point::Coalesced || (event.point == Point::LeftCore && request.client <= arch::Client::Texture);
    if (!begins || !wanted_(request, first_cycle_ + event.cycle)) return;
    const std::string name = address_name(*memory_, first_byte_of(request), request.client);
    const Cycle issued = first_cycle_ + (event.lanes ? event.issued : event.cycle);
    found = open_.insert({request.address, {{request, name, event.lanes, issued}, {event.packet}}});
  }
  Open& open = found->second;
  // Caches that a cluster shares have a link on each side.
  switch (event.point) {
    case Point::Coalesced: return add_stop(open, event.cycle, Place::Unit, "in the load/store unit");
    case Point::LeftCore:
      if (open.links_crossed++ == 0) add_stop(open, event.cycle, Place::ToL2, "leaves the core");
      return;
    case Point::LeftL2: return add_stop(open, event.cycle, Place::ToCore, "the response sets out");
    case Point::ReachedCore:
      if (--open.links_crossed > 0) return;
      add_stop(open, event.cycle, open.path.lanes ? Place::Core : Place::Done, "back at the core");
      if (!open.path.lanes) close(found);
      return;
    case Point::Completed:
      add_stop(open, event.cycle, Place::Done, value_read.empty() ? "done" : value_read);
      return close(found);
  }
}

void RequestTracker::looked_up(const arch::CacheEvent& event) {
  CacheState& cache = caches_[{event.level, event.instance}];
  victim_ = std::exchange(cache.victim, 0);
  has_missed_ = nullptr;
  const bool is_private = event.level < Level::L2;
  auto found = find(event.request, event.packet);
  if (found == open_.end() && (event.from_peer || event.level == Level::L3)) found = find(event.request, nullptr);
  if (found == open_.end()) return;
  Open& open = found->second;

  const auto line = cache.lines.find(first_byte_of(event.request) / event.line_bytes * event.line_bytes);
  const bool has_line = line != cache.lines.end() && !event.bypassed;
  std::string text =
      fmt::format("{}{} {}", label_of(event.level), is_private ? "" : fmt::format(" slice {}", event.instance),
                  outcome_of(event, has_line ? line->second.pending : 0));
  if (is_private && !event.bypassed && event.hits != event.request.sectors &&
      event.request.operation == arch::Operation::Read) {
    has_missed_ = &open;
  } else if (is_private && has_line) {
    text += fmt::format(": set {}, way {}", line->second.set, line->second.way);
  }
  add_stop(open, event.cycle, !is_private ? Place::L2 : open.links_crossed ? Place::ToL2 : Place::FirstCache, text);
}

void RequestTracker::line_changed(const arch::LineEvent& event) {
  using Change = arch::LineEvent::Change;
  CacheState& cache = caches_[{event.level, event.instance}];
  cache.mshrs += (event.change == Change::Fetching) - (event.change == Change::Filled);
  cache.victim = event.change == Change::Evicted ? event.address : 0;
  // Of the L2's many lines only those that await a fill matter.
  if (event.address && (event.pending || (event.present && event.level < Level::L2))) {
    cache.lines[event.address] = {event.set, event.way, event.pending};
  } else {
    cache.lines.erase(event.address);
  }
  if (event.change != Change::Fetching || !has_missed_) return;
  Open& open = *std::exchange(has_missed_, nullptr);
  ++open.unsent_fills;
  open.path.stops.back().text += fmt::format(": set {}, way {}, MSHR {} of {}{}", event.set, event.way, cache.mshrs,
                                             config_->cache(event.level).miss_registers,
                                             victim_ ? ", evicts " + address_name(*memory_, victim_) : "");
}

void RequestTracker::read(const arch::ReadEvent& event) {
  if (!open_.contains(event.request.address)) return;
  u32 first = 0, word = 0;
  while (first + 4 < arch::kSegmentBytes && !(event.bytes >> first & 0xF)) first += 4;
  std::memcpy(&word, event.data + first, 4);
  value_read_ = fmt::format("done: {} is {:#x}", address_name(*memory_, event.request.address + first), word);
}

void RequestTracker::reached_dram(const arch::DramEvent& event) {
  if (const auto found = find(event.request, nullptr); found != open_.end())
    add_stop(found->second, event.cycle, Place::Dram, fmt::format("DRAM channel {}", event.channel));
}

std::string address_name(const isa::GlobalMemory& memory, u64 address, arch::Client client) {
  if (const isa::Allocation* buffer = memory.find(address))
    return fmt::format("{}+{}", one_line(buffer_name(*buffer), 40), address - buffer->address);
  if (client == arch::Client::Local) return "local memory";
  return client == arch::Client::Constant ? "constants" : fmt::format("{:#x}", address);
}

}  // namespace warpline::explain
