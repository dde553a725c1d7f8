#include "sim/cuda/client/early_reads.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <mutex>
#include <set>
#include <span>
#include <utility>

#include "sim/cuda/client/memory.h"

namespace warpline::cuda {
namespace {

struct WatchedRange {
  u64 start, end;
  bool operator==(const WatchedRange&) const = default;
};

// The signal handler uses these, so they have fixed sizes. What does not fit is not watched.
constexpr size_t kMostWatched = 256;
std::array<WatchedRange, kMostWatched> watched_ranges;
std::array<HostRead, kMostWatched> host_reads;
std::atomic<size_t> watched_count = 0, touch_count = 0;
std::mutex watch_mutex;
struct sigaction program_handler;

u64 page_of(u64 address) { return address - address % getpagesize(); }

void protect(WatchedRange range, int access) {
  mprotect(pointer_to(page_of(range.start)), range.end - page_of(range.start), access);
}

void note_touch(int /*signal*/, siginfo_t* news, void* /*context*/) {
  const u64 address = address_of(news->si_addr);
  const std::span ranges(watched_ranges.data(), watched_count);
  const auto has_page = [&](WatchedRange range) {
    return page_of(range.start) <= address && page_of(address) < range.end;
  };
  if (std::ranges::none_of(ranges, has_page)) {
    // Another thread may just have stopped watching. If it faults again, the fault is the program's.
    static std::atomic<u64> retried = 1;
    if (retried.exchange(address) == address) sigaction(SIGSEGV, &program_handler, nullptr);
    return;
  }
  const auto range =
      std::ranges::find_if(ranges, [&](auto each) { return each.start <= address && address < each.end; });
  const size_t index = range == ranges.end() ? kMostWatched : touch_count++;
  protect({address, address + 1}, PROT_READ | PROT_WRITE);
  if (index >= kMostWatched) {
    if (range != ranges.end()) protect(*range, PROT_READ | PROT_WRITE);
    return;
  }
  HostRead& read = host_reads[index];
  read.address = address;
  read.bytes = std::min(range->end - address, HostRead::kMostBytes - address % HostRead::kMostBytes);
  std::memcpy(read.seen.data(), news->si_addr, read.bytes);
}

// The ranges that the host can reach and that this work may write.
std::vector<WatchedRange> results_of(const Work& submitted) {
  std::vector<WatchedRange> ranges;
  const auto add_target = [&](const auto* work) {
    if (work) ranges.push_back({work->to.address, work->to.address + work->to.span(work->extent)});
  };
  const auto add_whole = [&](const Region* region) {
    if (region) ranges.push_back({region->start, region->start + region->bytes});
  };
  add_target(std::get_if<work::Copy>(&submitted.what));
  add_target(std::get_if<work::Fill>(&submitted.what));
  const bool is_kernel = std::holds_alternative<work::Kernel>(submitted.what);
  if (is_kernel) {
    for (const u64 word : values_in<u64>(submitted.data)) add_whole(find_region(word));
  }
  std::set<const Region*> twins;  // of registered memory, which the client itself copies to and from
  for (const auto& [start, region] : context().regions) {
    if (is_kernel && !region.number) add_whole(&region);
    if (region.twin) twins.insert(find_region(region.twin));
  }
  std::erase_if(ranges, [&](WatchedRange range) {
    const Region* region = find_region(range.start);
    return !region || twins.contains(region) ||
           (region->kind != Region::Kind::Managed && region->kind != Region::Kind::Pinned);
  });
  return ranges;
}

// The program may have set its own since the last submission.
void install_handler() {
  struct sigaction handler{}, before{};
  handler.sa_sigaction = note_touch;
  handler.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &handler, &before);
  if (before.sa_sigaction != note_touch) program_handler = before;
}

void watch(WatchedRange range) {
  if (watched_count == kMostWatched) return;
  if (!std::ranges::count(std::span(watched_ranges.data(), watched_count), range)) {
    watched_ranges[watched_count] = range;
    ++watched_count;
  }
  protect(range, PROT_NONE);
}

}  // namespace

void watch_results_of(const Work& submitted) {
  static const bool is_checking = std::getenv(kCheckVariable) != nullptr;
  if (!is_checking) return;
  const std::lock_guard lock(watch_mutex);
  touch_count = 0;  // this work may rightly change what was read before it
  const std::vector<WatchedRange> results = results_of(submitted);
  if (!results.empty()) install_handler();
  std::ranges::for_each(results, watch);
}

std::vector<HostRead> stop_watching_results() {
  const std::lock_guard lock(watch_mutex);
  for (const WatchedRange range : std::span(watched_ranges.data(), watched_count))
    protect(range, PROT_READ | PROT_WRITE);
  watched_count = 0;
  std::vector<HostRead> reads(host_reads.begin(), host_reads.begin() + std::min(touch_count.exchange(0), kMostWatched));
  std::erase_if(reads, std::mem_fn(&HostRead::has_changed));
  return reads;
}

void report_if_changed(const std::vector<HostRead>& reads) {
  // Another thread may have freed the memory during the wait.
  const auto early =
      std::ranges::find_if(reads, [](const HostRead& read) { return find_region(read.address) && read.has_changed(); });
  if (early != reads.end()) exchange(request::ReportEarlyRead{early->address});
}

}  // namespace warpline::cuda
