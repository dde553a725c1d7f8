#include "sim/cuda/mirror.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>

#include "isa/exec/global_memory.h"

namespace warpline::cuda {
namespace {

// Calls `changed(offset, bytes)` for each page in which the two differ.
template <class Changed>
void for_each_change(const u8* now, const std::vector<u8>& before, Changed changed) {
  constexpr u64 kPageBytes = 4096;
  for (u64 at = 0; at < before.size(); at += kPageBytes) {
    const u64 bytes = std::min<u64>(kPageBytes, before.size() - at);
    if (std::memcmp(now + at, &before[at], bytes) != 0) changed(at, bytes);
  }
}

}  // namespace

MirrorFile::MirrorFile() : file_(memfd_create("warpline", MFD_CLOEXEC), "cannot create pinned memory") {
  checked(ftruncate(file_, isa::GlobalMemory::kFirstAddress + isa::GlobalMemory::kAddressBytes),
          "cannot size pinned memory");
}

std::string MirrorFile::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), descriptor()); }

Mirror::Mirror(const MirrorFile& file, Device& device, DeviceRange range)
    : file_(file.descriptor()),
      device_(device),
      range_(range),
      lead_(range.address % getpagesize()),
      agreed_(range.bytes) {
  void* pages = mmap(nullptr, lead_ + range.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_, range.address - lead_);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  host_ = static_cast<u8*>(pages) + lead_;
  update_host();
}

Mirror::~Mirror() {
  munmap(host_ - lead_, lead_ + range_.bytes);
  fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, range_.address, range_.bytes);
}

void Mirror::update_device() {
  for_each_change(host_, agreed_, [&](u64 at, u64 bytes) {
    std::memcpy(&agreed_[at], host_ + at, bytes);
    device_.copy_to_device(range_.address + at, &agreed_[at], bytes);
  });
}

void Mirror::update_host() {
  const u8* now = device_.view(range_.address, range_.bytes).data();
  for_each_change(now, agreed_, [&](u64 first, u64 bytes) {
    // Byte by byte: another thread of the program may be writing beside them.
    for (u64 at = first; at < first + bytes; ++at) {
      if (now[at] != agreed_[at]) host_[at] = agreed_[at] = now[at];
    }
  });
}

}  // namespace warpline::cuda
