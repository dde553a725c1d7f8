#include "arch/core/async/warpgroup_unit.h"

#include "isa/ops/fragment.h"
#include "isa/ops/table.h"
#include "isa/ops/warpgroup.h"

namespace warpline::arch {

void WarpgroupUnit::issue(Wave& wave) {
  cores_.resize(config_.core.schedulers);
  TensorCore& core = cores_[wave.scheduler];
  ++wave.home->holds;
  core.waiting.push_back({&wave, wave.next->in, wave.products.begin_copy()});
  wake_at(std::max(now(), core.pipe.free_at()));
}

void WarpgroupUnit::tick() {
  for (TensorCore& core : cores_) {
    for (; !core.running.empty() && core.running.front().done <= now(); core.running.pop_front())
      finish(core.running.front());
    while (!core.waiting.empty() && core.pipe.free_at() <= now()) start(core);
    if (!core.waiting.empty()) wake_at(core.pipe.free_at());
    if (!core.running.empty()) wake_at(core.running.front().done);
  }
}

// A row of either operand has 32 bytes, or 64 in a sparse product's B. A warpgroup's four warps read B together.
void WarpgroupUnit::start(TensorCore& core) {
  constexpr double kRowBytes = 32, kRowsOfA = 16, kWarps = 4;
  const WarpgroupConfig& unit = config_.warpgroup;
  Product product = core.waiting.front();
  core.waiting.pop_front();
  partition().count_for(product.wave->launch);
  const u32 width = isa::free_width(*product.in);
  const bool reads_a = !isa::has_a_in_registers(*product.in);
  const double bytes = kRowBytes * (reads_a * kRowsOfA + (width << isa::is_sparse(*product.in)) / kWarps);
  const double passes = bytes / (config_.shared.banks * config_.shared.bank_bytes);
  const Cycle fed = shared_memory->occupy_banks(Throughput::cost_of(passes * config_.shared.pass_cycles));

  const Throughput::Cost work = Throughput::cost_of(width / unit.columns_per_cycle);
  const Cycle began = core.pipe.reserve(fed, std::max(work, Throughput::cost_of(unit.least_cycles)));
  product.done = began + Throughput::whole_cycles(work) + unit.latency + (reads_a ? unit.shared_a_latency : 0);
  core.running.push_back(product);
  ++counters()[Counter::WarpgroupProducts];
  counters()[Counter::WarpgroupOperandBytes] += static_cast<u64>(bytes);
  counters()[busy_pipe(static_cast<size_t>(isa::Unit::Tensor))] += work;
}

void WarpgroupUnit::finish(const Product& product) {
  Wave& wave = *product.wave;
  wave.products.end_copy(product.group, now());
  if (wave.state == Wave::State::Loading) schedulers[wave.scheduler]->resume(wave, {now(), Stall::Warpgroup});
  blocks->let_go(*wave.home);
}

}  // namespace warpline::arch
