#include "sim/explain/step/recorder.h"

#include <utility>

namespace warpline::explain {

Recorder::Recorder(Window window)
    : window_(std::move(window)),
      requests_([this](const arch::Request& request,
                       Cycle cycle) { return cycle <= recording_.last && recording_.cores.contains(request.core); },
                [this](RequestPath path) { keep_request(std::move(path)); }) {
  recording_.first = window_.cycles.first;
  recording_.last = window_.cycles.last;
}

void Recorder::begin_launch(const arch::Occupancy&) {
  is_running_ = true;
  memory_ = launch().memory;
  warps_.begin_launch(config(), run_cycle(0));
  requests_.begin_launch(config(), *memory_, run_cycle(0));
  if (run_cycle(0) > recording_.last) return;
  if (run_cycle(0) <= recording_.first) recording_.launches.clear();
  auto& programs = recording_.programs;
  const size_t index = std::ranges::find(programs, program().definition, &isa::Program::definition) - programs.begin();
  if (index == programs.size()) programs.push_back(program());
  recording_.launches.push_back({index, run_cycle(0)});
  // The host may have changed them.
  for (const auto& [address, bytes] : newest_bytes_) note_l2_bytes(address, run_cycle(0));
}

void Recorder::settled(Cycle cycle) {
  reached_ = std::max(reached_, run_cycle(cycle));
  apply_limit();
}

// Cores run ahead of each other, so the events that came last need not be the latest.
void Recorder::apply_limit() {
  if (event_cycles_.size() <= Recording::kMostEvents) return;
  const auto surplus = event_cycles_.begin() + Recording::kMostEvents;
  std::ranges::nth_element(event_cycles_, surplus);
  recording_.last = std::min(recording_.last, std::max(*surplus, recording_.first + 1) - 1);
  recording_.is_cut_short = true;
  event_cycles_.erase(surplus, event_cycles_.end());
}

void Recorder::block_began(const arch::BlockEvent& event) {
  if (!window_.has_core(event.core) || run_cycle(event.cycle) > recording_.last) return;
  if (recording_.cores.size() < Recording::kMostCores) recording_.cores.insert(event.core);
  if (!recording_.cores.contains(event.core)) {
    recording_.omits_cores = true;
    return;
  }
  warps_.block_began(event);
  for (const isa::Warp* warp : event.block.warps) {
    warps_.follow(*warp);
    running_[warp] = {
        recording_.warps.insert(recording_.warps.end(), {recording_.launches.size() - 1, event.core, warp->slot,
                                                         warp->index, event.block.number, run_cycle(event.cycle)})};
  }
}

void Recorder::block_ended(const arch::BlockEvent& event) {
  for (const isa::Warp* warp : event.block.warps) {
    const auto running = running_.extract(warp);
    if (!running) continue;
    warps_.forget(*warp);
    running.mapped().warp->has_exited = true;
    if (running.mapped().warp->instructions.empty()) recording_.warps.erase(running.mapped().warp);
  }
}

void Recorder::issued(const arch::IssueEvent& event) {
  std::optional<Issue> issue = warps_.issued(event);
  if (!issue) return;
  reached_ = std::max(reached_, issue->cycle + 1);
  Running& running = running_.at(&event.warp);
  Recording::Warp& warp = *running.warp;
  warp.scheduler = event.scheduler;
  warp.has_exited = event.in.kind == isa::Kind::Exit && event.lanes == event.warp.flow.alive();
  if (issue->cycle < recording_.first) return;
  std::erase_if(running.unfinished, [&](size_t index) {
    Recording::Instruction& earlier = warp.instructions[index];
    const std::optional<Cycle> done = event.written_at(program().code[earlier.pc].dst[0]);
    if (done) earlier.done = run_cycle(*done);
    return done.has_value();
  });
  if (!event.in.dst.empty() && event.in.dst[0].is_variable()) running.unfinished.push_back(warp.instructions.size());
  if (issue->cycle > recording_.last) {
    warps_.forget(event.warp);
  } else {
    event_cycles_.push_back(issue->cycle);
  }
  warp.instructions.push_back({std::move(*issue)});
}

void Recorder::accessed(const arch::AccessEvent& event) {
  const auto running = running_.find(&event.warp);
  if (running == running_.end()) return;
  std::vector<Recording::Instruction>& instructions = running->second.warp->instructions;
  if (!instructions.empty() && instructions.back().cycle == run_cycle(event.cycle))
    instructions.back().banks = bank_passes(config(), event.in, event.access, 0);
}

void Recorder::keep_request(RequestPath path) {
  if (path.stops.back().place == RequestPath::Place::Done && path.stops.back().cycle < recording_.first) return;
  event_cycles_.push_back(path.stops.front().cycle);
  recording_.requests.push_back(std::move(path));
}

void Recorder::request_passed(const arch::RequestEvent& event) {
  requests_.request_passed(event);
  const arch::Request& request = event.request;
  if (run_cycle(event.cycle) <= recording_.last && recording_.cores.contains(request.core))
    name_segment(request.address, request.client);
  // A read that the interconnect has merged with another is not looked up.
  if (event.point == arch::RequestEvent::Point::LeftL2) watch_l2(request, event.cycle);
}

void Recorder::looked_up(const arch::CacheEvent& event) {
  requests_.looked_up(event);
  if (event.level == arch::Level::L2) watch_l2(event.request, event.cycle);
}

void Recorder::written(const arch::WriteEvent& event) {
  if (newest_bytes_.contains(event.request.address)) note_l2_bytes(event.request.address, run_cycle(event.cycle));
}

void Recorder::watch_l2(const arch::Request& request, Cycle cycle) {
  if (request.client <= arch::Client::Texture && recording_.cores.contains(request.core) &&
      memory_->is_backed(request.address, arch::kSegmentBytes))
    note_l2_bytes(request.address, run_cycle(cycle));
}

void Recorder::note_l2_bytes(u64 address, Cycle cycle) {
  if (cycle > recording_.last) return;
  Recording::L2Bytes now{cycle, address};
  std::copy_n(memory_->host(address), now.bytes.size(), now.bytes.begin());
  const auto [newest, is_first] = newest_bytes_.try_emplace(address, now);
  if (!is_first && newest->second.bytes == now.bytes) return;
  now.cycle = std::max(cycle, newest->second.cycle);
  newest->second = now;
  if (now.cycle < recording_.first) {
    early_bytes_.insert_or_assign(address, now);
  } else {
    recording_.l2.push_back(now);
    event_cycles_.push_back(now.cycle);
  }
}

void Recorder::name_segment(u64 address, arch::Client client) {
  if (!recording_.names.contains(address)) recording_.names[address] = address_name(*memory_, address, client);
}

void Recorder::line_changed(const arch::LineEvent& event) {
  requests_.line_changed(event);
  const Cycle cycle = run_cycle(is_running_ ? event.cycle : 0);
  const auto serves = [&](u32 core) { return core / config().cache(event.level).shared_by == event.instance; };
  if (event.level > arch::Level::Texture || cycle > recording_.last || std::ranges::none_of(recording_.cores, serves))
    return;
  Recording::Line line{event, requests_.mshrs_in_use(event.level, event.instance)};
  line.event.cycle = cycle;
  line.event.data = nullptr;
  for (const u32 sector : Bits<u32>(event.present))
    std::copy_n(event.data + size_t{sector} * arch::kSectorBytes, arch::kSectorBytes,
                &line.bytes[size_t{sector} * arch::kSectorBytes]);
  if (event.address) name_segment(event.address - event.address % arch::kSegmentBytes, arch::Client::Global);
  if (cycle < recording_.first) {
    early_lines_.insert_or_assign({event.level, event.instance, event.set, event.way}, line);
  } else {
    recording_.lines.push_back(line);
    event_cycles_.push_back(cycle);
  }
}

Recording Recorder::finish() {
  requests_.flush();
  apply_limit();
  Recording all = std::move(recording_);
  const Cycle end = is_running_ ? reached_ : totals().kernel_cycles;
  all.last = std::min(all.last, std::max<Cycle>(end, 1) - 1);
  all.first = std::min(all.first, all.last);

  for (const auto& [slot, line] : early_lines_) all.lines.push_back(line);
  for (const auto& [address, bytes] : early_bytes_) all.l2.push_back(bytes);
  const auto trim = [&](auto& events, auto cycle_of) {
    std::erase_if(events, [&](const auto& event) { return cycle_of(event) > all.last; });
    std::ranges::stable_sort(events, {}, cycle_of);
  };
  trim(all.lines, [](const Recording::Line& line) { return line.event.cycle; });
  trim(all.l2, [](const Recording::L2Bytes& bytes) { return bytes.cycle; });
  trim(all.requests, [](const RequestPath& path) { return path.stops.front().cycle; });
  trim(all.launches, [](const Recording::Launch& launch) { return launch.began; });
  all.warps.remove_if([&](const Recording::Warp& warp) { return warp.began > all.last; });
  for (Recording::Warp& warp : all.warps) {
    const auto later = std::ranges::upper_bound(warp.instructions, all.last, {}, &Issue::cycle);
    if (later != warp.instructions.end()) warp.instructions.erase(later + 1, warp.instructions.end());
  }
  return all;
}

}  // namespace warpline::explain
