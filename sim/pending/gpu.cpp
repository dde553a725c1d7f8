// Stands in for arch/gpu.cpp while that does not exist, so that functional runs link.
#include "arch/gpu.h"

#include "isa/base/errors.h"

namespace warpline::arch {

struct Gpu::Simulation {};
Gpu::Gpu(const GpuConfig&, isa::GlobalMemory&, const GpuOptions&) { throw InputError("no timed model yet"); }
Gpu::~Gpu() = default;
LaunchResult Gpu::run(const isa::Launch&, const LaunchOptions&) { return {}; }
void Gpu::before_host_read(u64, u64) {}
void Gpu::before_host_write(u64, u64) {}
void Gpu::flush() {}
void Gpu::add_observer(Observer&) {}

}  // namespace warpline::arch
