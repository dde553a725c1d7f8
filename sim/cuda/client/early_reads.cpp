#include "sim/cuda/client/early_reads.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <mutex>
#include <span>
#include <utility>

#include "sim/cuda/client/memory.h"

namespace warpline::cuda {
namespace {

struct WatchedRange {
  u64 start, end;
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

// The client itself copies to and from the twin of registered memory.
bool is_twin(const Region& region) {
  return std::ranges::any_of(context().regions,
                             [&](const auto& other) { return other.second.twin - region.start < region.bytes; });
}

void watch(WatchedRange range) {
  const Region* region = find_region(range.start);
  if (!region || (region->kind != Region::Kind::Managed && region->kind != Region::Kind::Pinned)) return;
  if (is_twin(*region) || watched_count == kMostWatched) return;
  struct sigaction handler{}, before{};
  handler.sa_sigaction = note_touch;
  handler.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &handler, &before);
  if (before.sa_sigaction != note_touch) program_handler = before;
  const auto is_same = [&](WatchedRange other) { return other.start == range.start && other.end == range.end; };
  if (std::ranges::none_of(std::span(watched_ranges.data(), watched_count), is_same)) {
    watched_ranges[watched_count] = range;
    ++watched_count;
  }
  protect(range, PROT_NONE);
}

void watch_all_of(const Region* region) {
  if (region) watch({region->start, region->start + region->bytes});
}

}  // namespace

void watch_results_of(const Work& submitted) {
  static const bool is_checking = std::getenv(kCheckVariable) != nullptr;
  if (!is_checking) return;
  const std::lock_guard lock(watch_mutex);
  touch_count = 0;  // this work may rightly change what was read before it
  const auto watch_target = [](const auto* work) {
    if (work) watch({work->to.address, work->to.address + work->to.span(work->extent)});
  };
  watch_target(std::get_if<work::Copy>(&submitted.what));
  watch_target(std::get_if<work::Fill>(&submitted.what));
  if (!std::holds_alternative<work::Kernel>(submitted.what)) return;
  for (const u64 word : values_in<u64>(submitted.data)) watch_all_of(find_region(word));
  for (const auto& [start, region] : context().regions) {
    if (!region.number) watch_all_of(&region);
  }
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
