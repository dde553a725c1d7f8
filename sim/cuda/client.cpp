#include "sim/cuda/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "arch/config.h"
#include "isa/exec/launch.h"
#include "sim/cuda/binary.h"

namespace warpline::cuda {
namespace {

using Answer = Client::Answer;

Answer with_value(u64 value, std::string_view data = {}) { return {{.value = value}, std::string(data)}; }

// The program hears of an InputError from `serve` as `error`, and carries on.
template <class Serve>
Answer or_error(cudaError_t error, Serve serve) {
  try {
    return serve();
  } catch (const InputError&) {
    return {{error}};
  }
}

u32 shared_kib_of(const arch::GpuConfig& config) { return std::ranges::max(config.shared.sizes_kib); }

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

Answer Client::answer(const Message<request::Any>& message) {
  try {
    if (!session_.error) return std::visit([&](auto request) { return serve(request, message.data); }, message.head);
  } catch (const isa::Interrupted&) {
    throw;
  } catch (const std::exception&) {
    session_.error = std::current_exception();
  }
  return {{.stopped = true}};
}

void Client::free_all() {
  mirrors_.clear();
  for (const u64 handle : std::exchange(textures_, {})) device_.destroy_texture(handle);
  for (const u64 address : std::exchange(allocations_, {})) device_.free(address);
}

Answer Client::serve(request::Describe, const std::string&) {
  const arch::GpuConfig& config = *device_.gpu().config;
  const auto lanes_of = [&](isa::Unit unit) { return config.pipes[static_cast<size_t>(unit)].lanes; };
  const u32 shared_bytes = shared_kib_of(config) << 10, reserved = config.shared.reserved_per_block;
  DeviceFacts facts{
      .compute_capability = config.compute_capability,
      .clock_mhz = config.clock_mhz,
      .dram_bytes_per_second = config.dram.gigabytes_per_second * 1e9,
      .memory_bytes = u64{config.dram.size_mib} << 20,
      .cores = config.cores,
      .max_threads_per_block = config.core.max_threads_per_block,
      .max_threads_per_core = config.core.max_warps * kWarpLanes,
      .max_blocks_per_core = config.core.max_blocks,
      .registers_per_core = config.registers.count,
      .shared_bytes_per_core = shared_bytes,
      .max_shared_bytes_per_block = std::min(config.shared.max_per_block_kib << 10, shared_bytes - reserved),
      .reserved_shared_bytes = reserved,
      .l2_bytes = config.l2.size_kib << 10,
      .bus_bits = config.dram.channels * 64,
      .bank_bytes = config.shared.bank_bytes,
      .single_to_double_ratio = static_cast<u32>(lanes_of(isa::Unit::Single) / lanes_of(isa::Unit::Double)),
      .l1_caches_global_loads = config.l1.size_kib && config.l1.caches_global_loads};
  ("Warpline " + device_.gpu().name).copy(facts.name.data(), facts.name.size() - 1);
  return with_value(0, bytes_of_value(facts));
}

Answer Client::serve(request::Stop, const std::string& message) { throw InputError(message); }

Answer Client::serve(request::Reset, const std::string&) {
  free_all();
  return {};
}

Answer Client::serve(request::Allocate request, const std::string& name) {
  return or_error(cudaErrorMemoryAllocation,
                  [&] { return with_value(*allocations_.insert(device_.allocate(request.bytes, name)).first); });
}

Answer Client::serve(request::Free request, const std::string&) {
  mirrors_.erase(request.address);
  allocations_.erase(request.address);
  device_.free(request.address);
  return {};
}

Answer Client::serve(request::Share request, const std::string&) {
  mirrors_.try_emplace(request.address, session_.mirror_file, device_, DeviceRange{request.address, request.bytes});
  return {};
}

Answer Client::serve(request::Write request, const std::string& bytes) {
  device_.copy_to_device(request.address, bytes.data(), bytes.size());
  return {};
}

Answer Client::serve(request::Read request, const std::string&) {
  const std::span<const u8> bytes = device_.view(request.address, request.bytes);
  return with_value(0, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

Answer Client::serve(request::Fill request, const std::string&) {
  device_.fill(request.address, request.value, request.bytes);
  return {};
}

Answer Client::serve(request::LoadModule, const std::string& fat_binary) {
  DeviceCode code = read_fat_binary(fat_binary);
  const std::string name = fmt::format("{}.{}.ptx", session_.program_name, ++session_.modules_loaded);
  ModuleHandle module = device_.load_module(name, std::exchange(code.ptx, {}));
  modules_.push_back({std::move(module), std::move(code)});
  return with_value(modules_.size() - 1);
}

Answer Client::serve(request::FindSymbol request, const std::string& name) {
  return or_error(cudaErrorInvalidSymbol,
                  [&] { return with_value(device_.find_symbol(modules_.at(request.module).handle, name).address); });
}

Answer Client::serve(request::FindKernel request, const std::string& name) {
  kernels_.push_back({find_kernel(modules_.at(request.module).handle, name), request.module});
  Answer answer = with_value(kernels_.size() - 1);
  for (const isa::Variable& parameter : kernels_.back().handle.definition->parameters) {
    answer.data += bytes_of_value(Parameter{parameter.address, parameter.bytes});
  }
  return answer;
}

LaunchOptions Client::options_for(u64 kernel, const Shape& shape) const {
  const DeviceCode& code = modules_[kernels_.at(kernel).module].code;
  LaunchOptions options{shape.grid, shape.block, shape.shared_bytes, code.max_registers, code.load_cache};
  if (shape.carveout_percent >= 0) {
    options.shared_carveout_kib = shared_kib_of(*device_.gpu().config) * shape.carveout_percent / 100;
  }
  return options;
}

Answer Client::serve(request::DescribeKernel request, const std::string&) {
  const LaunchOptions options = options_for(request.kernel, {});
  const auto& [kernel, module] = kernels_[request.kernel];
  const auto program = device_.compile(kernel, options);
  const u32 most_threads = device_.gpu().config->core.max_threads_per_block, bound = kernel.definition->max_threads;
  return with_value(0, bytes_of_value(KernelFacts{.static_shared_bytes = program->static_shared_bytes,
                                                  .constant_bytes = kernel.module->constant_bytes,
                                                  .local_bytes = program->local_bytes,
                                                  .registers = program->registers_per_thread,
                                                  .max_threads = bound ? std::min(bound, most_threads) : most_threads,
                                                  .architecture = modules_[module].code.architecture,
                                                  .caches_global_loads = options.load_cache == isa::LoadCache::Ca}));
}

Answer Client::serve(request::CountBlocks request, const std::string&) {
  const LaunchOptions options = options_for(request.kernel, request.shape);
  return with_value(device_.occupancy(kernels_[request.kernel].handle, options).blocks_per_core);
}

Answer Client::serve(request::Launch request, const std::string& parameters) {
  constexpr u64 kMostWarnings = 10;
  const LaunchOptions options = options_for(request.kernel, request.shape);
  const KernelHandle& kernel = kernels_[request.kernel].handle;
  try {
    device_.check_launch(kernel, options);
  } catch (const InputError& error) {
    if (++session_.launches_refused <= kMostWarnings) {
      std::cerr << fmt::format("warpline: warning: launch of {} refused: {}\n", isa::demangle(kernel.definition->name),
                               error.what());
    }
    return {{cudaErrorInvalidConfiguration}};
  }
  std::vector<u8> padded(parameters.begin(), parameters.end());
  padded.resize(kernel.definition->bytes);
  Reply reply;
  for (auto& [address, mirror] : mirrors_) mirror.update_device();
  try {
    reply.value = device_.launch(kernel, padded, options).cycles;
  } catch (const Fault& fault) {
    std::cerr << "warpline: fault: " << fault.what() << '\n';
    session_.has_faulted = true;
    reply = {.error = code_of(fault), .faulted = true};
  }
  for (auto& [address, mirror] : mirrors_) mirror.update_host();
  return {reply, std::exchange(session_.printed, {})};
}

Answer Client::serve(request::CreateTexture request, const std::string&) {
  return or_error(cudaErrorInvalidValue, [&] {
    const u64 handle =
        request.is_image ? device_.create_image(request.texture) : device_.create_texture(request.texture);
    return with_value(*textures_.insert(handle).first);
  });
}

Answer Client::serve(request::UpdateImage request, const std::string&) {
  device_.update_image(request.handle, request.address);
  return {};
}

Answer Client::serve(request::DestroyTexture request, const std::string&) {
  textures_.erase(request.handle);
  device_.destroy_texture(request.handle);
  return {};
}

}  // namespace warpline::cuda
