#include "sim/cuda/client/registered_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

#include "sim/cuda/client/memory.h"
#include "sim/cuda/client/streams.h"

namespace warpline::cuda {
namespace {

// Bytes that exist twice.
struct CopiedPart {
  u64 host, twin;
  std::string agreed;  // as they were when both sides last met

  // Byte by byte: either side may be writing beside them.
  void reconcile() {
    char *ours = pointer_to(host), *theirs = pointer_to(twin);
    if (agreed == std::string_view(ours, agreed.size()) && agreed == std::string_view(theirs, agreed.size())) return;
    for (size_t at = 0; at < agreed.size(); ++at) {
      if (const char byte = ours[at]; byte != agreed[at]) {
        theirs[at] = agreed[at] = byte;
      } else if (theirs[at] != agreed[at]) {
        ours[at] = agreed[at] = theirs[at];
      }
    }
  }
};

struct Registration {
  u64 first_page = 0, page_bytes = 0;  // of the pages that are the twin's
  std::vector<CopiedPart> parts;
};

constinit std::mutex registration_mutex;

std::map<u64, Registration>& registrations() {
  static auto* const all = new std::map<u64, Registration>;
  return *all;
}

// Pages that are shared with a file or another process cannot be exchanged for ours.
bool is_private_and_writable(u64 first, u64 end) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; first < end && std::getline(maps, line);) {
    u64 from = 0, to = 0;
    char dash = 0;
    std::string rights;
    std::istringstream(line) >> std::hex >> from >> dash >> to >> rights;
    if (from <= first && first < to && rights == "rw-p") first = to;
  }
  return first >= end;
}

// For a host and a kernel that signal each other without a call.
void reconcile_now_and_then() {
  using namespace std::chrono_literals;
  while (true) {
    const auto start = std::chrono::steady_clock::now();
    reconcile_registered_memory();
    std::this_thread::sleep_for(2ms + 20 * (std::chrono::steady_clock::now() - start));
  }
}

}  // namespace

void register_memory(u64 start, u64 bytes, unsigned flags) {
  require(start && bytes);
  const auto next = context().regions.lower_bound(start);
  require(!find_region(start) && (next == context().regions.end() || next->first - start >= bytes),
          cudaErrorHostMemoryAlreadyRegistered);
  const u64 page = getpagesize(), lead = start % page, end = start + bytes;
  const u64 twin = allocate(Region::Kind::Pinned, lead + bytes, "cudaHostRegister") + lead;
  std::memcpy(pointer_to(twin), pointer_to(start), bytes);
  context().regions[start] = {Region::Kind::Registered, start, bytes, context().allocations_made, flags, twin};

  Registration added{round_up(start, page)};
  const u64 last_page_end = end - end % page;
  if (added.first_page < last_page_end && is_private_and_writable(added.first_page, last_page_end)) {
    added.page_bytes = last_page_end - added.first_page;
    map_shared(added.first_page, twin + (added.first_page - start), added.page_bytes);
  } else {
    added.first_page = end;
  }
  for (const auto& [from, to] :
       {std::pair(start, added.first_page), std::pair(added.first_page + added.page_bytes, end)}) {
    const u64 copy = twin + (from - start);
    if (from < to) added.parts.push_back({from, copy, std::string(pointer_to(copy), to - from)});
  }
  static bool has_thread = false;
  if (!added.parts.empty() && !std::exchange(has_thread, true)) std::thread(reconcile_now_and_then).detach();
  const std::lock_guard lock(registration_mutex);
  registrations()[start] = std::move(added);
}

void unregister_memory(u64 start) {
  const Region* region = find_region(start);
  require(region && region->kind == Region::Kind::Registered && region->start == start,
          cudaErrorHostMemoryNotRegistered);
  const u64 twin = context().regions.extract(start).mapped().twin;
  const cudaError_t fault = run_call(await_all);
  {
    const std::lock_guard lock(registration_mutex);
    const Registration removed = registrations().extract(start).mapped();
    if (const u64 bytes = removed.page_bytes) {
      void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (pages == MAP_FAILED) stop("this host has no memory left to unregister " + std::to_string(bytes) + " bytes");
      std::memcpy(pages, pointer_to(removed.first_page), bytes);
      mremap(pages, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, pointer_to(removed.first_page));
    }
  }
  if (!fault) release(twin - twin % getpagesize(), true);
}

// A program may free the memory without unregistering it. msync fails where it has been unmapped.
void reconcile_registered_memory() {
  const std::lock_guard lock(registration_mutex);
  for (auto& [start, registration] : registrations()) {
    for (CopiedPart& part : registration.parts) {
      const u64 lead = part.host % getpagesize();
      if (msync(pointer_to(part.host - lead), lead + part.agreed.size(), MS_ASYNC) == 0) part.reconcile();
    }
  }
}

}  // namespace warpline::cuda
