// The work that a process has submitted, and its calls that wait for some.
#include <algorithm>
#include <iostream>

#include "sim/cuda/server/process.h"

namespace warpline::cuda {
namespace {

// Beyond either, a call waits for room, as it does when a GPU's queue is full.
constexpr u64 kMostUnfinished = 1024, kMostUnfinishedBytes = 64 << 20;

cudaError_t code_of(const Fault& fault) {
  constexpr std::pair<std::string_view, cudaError_t> kCodes[]{{"assertion `", cudaErrorAssert},
                                                              {"--max-cycles", cudaErrorLaunchTimeout},
                                                              {"deadlock", cudaErrorLaunchTimeout},
                                                              {"aligned", cudaErrorMisalignedAddress},
                                                              {" at 0x", cudaErrorIllegalAddress}};
  for (const auto& [words, code] : kCodes) {
    if (std::string_view(fault.what()).find(words) != std::string_view::npos) return code;
  }
  return cudaErrorLaunchFailure;
}

}  // namespace

void Process::note_fault(const Fault& fault) {
  if (fault_) return;
  std::cerr << "warpline: fault: " << fault.what() << '\n';
  session_.has_faulted = true;
  fault_ = code_of(fault);
}

bool Process::needs_host(const work::Any& work, std::string_view data) const {
  if (!std::holds_alternative<work::Kernel>(work)) return std::holds_alternative<work::HostCall>(work);
  return !pinned_.empty() && std::ranges::any_of(values_in<u64>(data), [&](u64 word) { return is_pinned(word); });
}

Timeline::Work Process::work_for(const work::Marker&, const std::string&, u32 /*stream*/) { return {}; }

Timeline::Work Process::work_for(const work::HostCall& call, const std::string&, u32 /*stream*/) {
  return {.engine = Timeline::Engine::Host, .start = [=, this](WorkId id) {
            if (!call.tag) return true;
            host_calls_due_.emplace_back(id, call.tag);
            host_calls_running_.insert(id);
            return true;
          }};
}

Process::LateAnswer Process::serve(request::Submit request, const std::string& data) {
  if (fault_) return Answer{{fault_}};
  const std::string payload = data.substr(request.predecessors * sizeof(WorkId));
  if (const auto* launch = std::get_if<work::Kernel>(&request.work)) {
    if (Answer refusal = serve(request::CheckLaunch{launch->kernel, launch->shape}, ""); refusal.head.error)
      return refusal;
  }
  const Timeline::Work plain = std::visit(
      [&]<class Kind>(const Kind& what) {
        if constexpr (std::is_same_v<Kind, work::Kernel>) {
          return work_for(what, payload, request);
        } else {
          return work_for(what, payload, request.stream);
        }
      },
      request.work);

  // After a fault nothing more is done, but the host is still called.
  const auto id = std::make_shared<WorkId>();
  const bool is_host_call = plain.engine == Timeline::Engine::Host;
  Timeline::Work work{plain.engine, plain.cycles};
  work.start = [=, this, start = plain.start](WorkId) {
    return !unfinished_.at(*id).is_dropped && (!fault_ || is_host_call) && (!start || start(*id));
  };
  work.finish = [=, this, finish = plain.finish](const WorkTimes& times, const Fault* fault) {
    const Unfinished ended = unfinished_.extract(*id).mapped();
    unfinished_bytes_ -= ended.bytes;
    unfinished_for_host_ -= ended.needs_host;
    if (fault) note_fault(*fault);
    if (finish && !fault_) finish(times, fault);
  };

  const arch::HostConfig& host = session_.config().host;
  const bool is_light = plain.engine == Timeline::Engine::None;
  if (!request.is_in_graph) session_.host_cycle += session_.cycles_in(is_light ? host.event_ns : host.submit_ns);
  const std::vector<WorkId> predecessors =
      values_in<WorkId>(std::string_view(data).substr(0, data.size() - payload.size()));
  *id = session_.timeline.add(std::move(work), predecessors, session_.host_cycle);
  const Unfinished& added = unfinished_[*id] = {payload.size(), needs_host(request.work, payload)};
  unfinished_bytes_ += added.bytes;
  unfinished_for_host_ += added.needs_host;

  const auto has_room = [this] {
    return unfinished_.size() <= kMostUnfinished && unfinished_bytes_ <= kMostUnfinishedBytes;
  };
  if (has_room()) return with_value(*id);
  return wait(Timeline::kNoLimit, [=](bool device_has_moved) -> LateAnswer {
    return has_room() || !device_has_moved ? LateAnswer(with_value(*id)) : std::nullopt;
  });
}

Process::LateAnswer Process::wait(std::optional<u64> until, std::function<LateAnswer(bool)> answer) {
  if (LateAnswer now = answer(true)) return now;
  waits_.push_back({request_, std::move(answer), until});
  return std::nullopt;
}

void Process::answer_waits(bool device_has_moved) {
  waits_.remove_if([&](const Wait& waiting) {
    LateAnswer answer = session_.error ? Answer{} : waiting.answer(device_has_moved);
    if (!answer) return false;
    if (waiting.until) session_.host_cycle = std::max(session_.host_cycle, device_.now());
    reply(waiting.request, std::move(*answer));
    return true;
  });
}

Process::LateAnswer Process::serve(request::Wait request, const std::string& data) {
  if (request.is_query) session_.host_cycle += std::max<u64>(1, session_.cycles_in(session_.config().host.event_ns));
  const u64 until = request.is_query ? session_.host_cycle : Timeline::kNoLimit;
  return wait(until, [=, this, ids = values_in<WorkId>(data)](bool device_has_moved) -> LateAnswer {
    if (std::ranges::all_of(ids, [&](WorkId id) { return session_.timeline.has_ended(id); })) return with_value(1);
    return request.is_query && !device_has_moved ? LateAnswer(with_value(0)) : std::nullopt;
  });
}

Process::LateAnswer Process::serve(request::WaitForAll request, const std::string&) {
  if (request.is_leaving) drop_work_for_host();
  const WorkId last = unfinished_.empty() ? 0 : unfinished_.rbegin()->first;
  return wait(Timeline::kNoLimit, [=, this](bool) -> LateAnswer {
    return unfinished_.empty() || unfinished_.begin()->first > last ? LateAnswer(Answer{}) : std::nullopt;
  });
}

// A GPU abandons all the work of a program that ends. We finish what can be finished, so that it is counted.
void Process::drop_work_for_host() {
  for (auto& [id, work] : unfinished_) {
    work.is_dropped |= work.needs_host;
    session_.timeline.release(id);
    if (work.needs_host) device_.abandon_launch(id);
  }
  host_calls_due_.clear();
  host_calls_running_.clear();
}

Process::Answer Process::serve(request::TimeWork request, const std::string&) {
  return with_value(0, bytes_of_value(session_.timeline.times_of(request.work)));
}

Process::LateAnswer Process::serve(request::NextHostCall, const std::string&) {
  return wait(std::nullopt, [this](bool) -> LateAnswer {
    if (host_calls_due_.empty()) return std::nullopt;
    const auto [id, tag] = host_calls_due_.front();
    host_calls_due_.pop_front();
    return with_value(id, bytes_of_value(tag));
  });
}

Process::Answer Process::serve(request::Release request, const std::string&) {
  host_calls_running_.erase(request.work);
  session_.timeline.release(request.work);
  return {};
}

std::optional<u64> Process::awaited_cycle() const {
  std::optional<u64> until;
  for (const Wait& waiting : waits_) until = std::max(until, waiting.until);
  return socket_ ? until : Timeline::kNoLimit;
}

std::optional<std::chrono::milliseconds> Process::patience() const {
  using namespace std::chrono_literals;
  if (unfinished_for_host_) return 250ms;
  // A pointer to the host's memory may lie in a buffer, and a copy's end shows there too.
  if (!unfinished_.empty() && !pinned_.empty()) return 5s;
  return std::nullopt;
}

}  // namespace warpline::cuda
