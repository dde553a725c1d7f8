#include "sim/cuda/server/session.h"

#include <sys/mman.h>

#include <cmath>
#include <iostream>

#include "isa/exec/global_memory.h"

namespace warpline::cuda {

Session::Session(Device& device, const ProgramOptions& options, std::string program_name)
    : device(device),
      options(options),
      program_name(std::move(program_name)),
      shared_file(memfd_create("warpline", MFD_CLOEXEC), "cannot create pinned memory") {
  checked(ftruncate(shared_file, isa::GlobalMemory::kFirstAddress + isa::GlobalMemory::kAddressBytes),
          "cannot size pinned memory");
}

u64 Session::cycles_in(double nanoseconds) const { return std::llround(nanoseconds * config().clock_mhz / 1000); }

void Session::warn(const std::string& message) {
  constexpr size_t kMostWarnings = 50;
  if (warnings.size() < kMostWarnings && warnings.insert(message).second)
    std::cerr << "warpline: warning: " + message + '\n';
}

}  // namespace warpline::cuda
