#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#include "sim/cli/commands.h"
#include "sim/io/interrupt.h"

namespace {

// Page faults would be a third of a small kernel's time, so the heap starts out large, on huge pages. SystemC clears
// megabytes as it is loaded, so this comes before any library's start-up.
void use_huge_pages(int, char**, char**) {
  constexpr int kHeapBytes = 32 << 20, kHugePageBytes = 2 << 20, kFirstBytes = 4096;
  const auto start = reinterpret_cast<std::uintptr_t>(sbrk(0));
  // malloc's first words must not touch a huge page before it is known to be one.
  const auto gap = static_cast<std::intptr_t>(-(start + kFirstBytes) % kHugePageBytes);
  auto* heap = static_cast<char*>(sbrk(gap)) + gap + kFirstBytes;
  mallopt(M_TOP_PAD, kHeapBytes);
  mallopt(M_MMAP_THRESHOLD, 2 * kHugePageBytes);
  void* volatile first = malloc(1);
  madvise(heap, kHeapBytes - kFirstBytes, MADV_HUGEPAGE);
  free(first);
}
[[gnu::used, gnu::section(".preinit_array")]] constexpr auto kBeforeLibraries = &use_huge_pages;

}  // namespace

int main(int argc, char** argv) {
  warpline::catch_interrupts();
  return warpline::cli::dispatch({argv + 1, argv + argc});
}
