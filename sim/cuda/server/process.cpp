#include "sim/cuda/server/process.h"

#include <algorithm>
#include <utility>

#include "isa/exec/launch.h"

namespace warpline::cuda {

Process::Process(int socket, Session& session) : session_(session), device_(session.device) {
  socket_.emplace(socket, "cannot accept the program's call");
}

void Process::take_request() {
  Message<Request> message;
  if (!message.receive_from(socket())) {
    socket_.reset();
    waits_.clear();
    return drop_work_for_host();
  }
  request_ = message.head.number;
  LateAnswer answer = Answer{};
  try {
    if (!session_.error)
      answer = std::visit([&](auto request) -> LateAnswer { return serve(request, message.data); }, message.head.what);
  } catch (const isa::Interrupted&) {
    throw;
  } catch (const std::exception&) {
    session_.error = std::current_exception();
  }
  if (answer) reply(request_, std::move(*answer));
}

void Process::reply(u64 request, Answer answer) {
  answer.head.number = request;
  answer.head.fault = fault_;
  answer.head.stopped = session_.error != nullptr;
  answer.head.printed_bytes = printed_.size();
  answer.data += std::exchange(printed_, {});
  answer.send_to(socket());
}

bool Process::clear_up_if_gone() {
  if (socket_ || !unfinished_.empty()) return false;
  free_all();
  return true;
}

void Process::free_all() {
  for (const u64 handle : std::exchange(textures_, {})) device_.destroy_texture(handle);
  for (const u64 address : std::exchange(allocations_, {})) device_.free(address);
  for (const LoadedModule& module : std::exchange(modules_, {})) {
    if (module.handle) device_.unload_module(module.handle);
  }
  kernels_.clear();
  images_.clear();
  pinned_.clear();
  shared_variables_.clear();
}

Process::Answer Process::serve(request::Describe, const std::string&) {
  const arch::GpuConfig& config = session_.config();
  const auto lanes_of = [&](isa::Unit unit) { return config.pipes[static_cast<size_t>(unit)].lanes; };
  const u32 shared_bytes = std::ranges::max(config.shared.sizes_kib) << 10, reserved = config.shared.reserved_per_block;
  DeviceFacts facts{
      .compute_capability = config.compute_capability,
      .clock_mhz = config.clock_mhz,
      .dram_bytes_per_second = config.dram.gigabytes_per_second * 1e9,
      .memory_bytes = u64{config.dram.size_mib} << 20,
      .cores = config.cores,
      .max_threads_per_block = config.core.max_threads_per_block,
      .max_block_z = config.core.max_block_z,
      .max_threads_per_core = config.core.max_warps * kWarpLanes,
      .max_blocks_per_core = config.core.max_blocks,
      .registers_per_core = config.registers.count,
      .shared_bytes_per_core = shared_bytes,
      .max_shared_bytes_per_block = std::min(config.shared.max_per_block_kib << 10, shared_bytes - reserved),
      .reserved_shared_bytes = reserved,
      .l2_bytes = config.l2.size_kib << 10,
      .l2_fetch_bytes = config.l2.fetch_bytes,
      .bus_bits = config.dram.channels * 64,
      .bank_bytes = config.shared.bank_bytes,
      .single_to_double_ratio = static_cast<u32>(lanes_of(isa::Unit::Single) / lanes_of(isa::Unit::Double)),
      .copy_engines = config.host.copy_engines,
      .l1_caches_global_loads = config.l1.size_kib && config.l1.caches_global_loads};
  ("Warpline " + device_.gpu().name).copy(facts.name.data(), facts.name.size() - 1);
  return with_value(0, bytes_of_value(facts));
}

Process::Answer Process::serve(request::Stop, const std::string& message) { throw InputError(message); }

Process::Answer Process::serve(request::Warn, const std::string& message) {
  session_.warn(message);
  return {};
}

Process::Answer Process::serve(request::Reset, const std::string&) {
  free_all();
  device_.set_l2_fetch_bytes(device_.gpu().config->l2.fetch_bytes);
  fault_ = cudaSuccess;
  return {};
}

Process::Answer Process::serve(request::Mark request, const std::string&) {
  if (session_.options.workload.is_marked) session_.is_marked = request.starts;
  return {};
}

}  // namespace warpline::cuda
