// A process's allocations, copies and textures.
#include <algorithm>
#include <utility>

#include "isa/exec/tensor_map.h"
#include "sim/cuda/server/process.h"

namespace warpline::cuda {

Process::Answer Process::serve(request::Allocate request, const std::string& name) try {
  const bool is_shared = request.placement != Placement::Device, is_pinned = request.placement == Placement::Pinned;
  const u64 address = device_.allocate(request.bytes, name, {.own_pages = is_shared, .on_host = is_pinned});
  allocations_.insert(address);
  if (is_shared) device_.share_with_host(address, session_.shared_file);
  if (is_pinned) pinned_.insert(address);
  return with_value(address);
} catch (const InputError&) {
  return {{cudaErrorMemoryAllocation}};
}

Process::Answer Process::serve(request::Free request, const std::string&) {
  if (!allocations_.erase(request.address)) return {{cudaErrorInvalidValue}};
  pinned_.erase(request.address);
  std::erase_if(images_, [&](const auto& image) { return image.second.rows == request.address; });
  device_.free(request.address);
  return {};
}

Process::Answer Process::serve(request::ReportEarlyRead request, const std::string&) {
  const std::optional<DeviceRange> allocation = device_.find_allocation(request.address);
  if (MemoryWatcher* watcher = device_.memory_watcher(); watcher && allocation)
    watcher->host_read_early(device_.name_of_allocation(request.address), request.address - allocation->address);
  return {};
}

Process::Answer Process::serve(request::CountFreeBytes, const std::string&) { return with_value(device_.free_bytes()); }

Process::Answer Process::serve(request::SetL2Fetch request, const std::string&) {
  device_.set_l2_fetch_bytes(request.bytes);
  return with_value(device_.l2_fetch_bytes());
}

Process::Answer Process::serve(request::Write request, const std::string& bytes) {
  for_each_row(request.to, Rows::packed(0, request.extent), request.extent,
               [&](u64 to, u64 from) { device_.copy_to_device(to, &bytes[from], request.extent.width); });
  note_write(request.to.address);
  return {};
}

Process::Answer Process::serve(request::Read request, const std::string&) {
  Answer answer{.data = std::string(request.extent.bytes(), '\0')};
  for_each_row(Rows::packed(0, request.extent), request.from, request.extent,
               [&](u64 to, u64 from) { device_.copy_from_device(&answer.data[to], from, request.extent.width); });
  return answer;
}

bool Process::is_pinned(u64 address) const {
  const std::optional<DeviceRange> allocation = device_.find_allocation(address);
  return allocation && pinned_.contains(allocation->address);
}

Timeline::Work Process::timed_copy(Transfer transfer, bool is_pageable, std::function<void()> move_bytes) {
  using Engine = Timeline::Engine;
  const arch::GpuConfig& config = session_.config();
  const arch::HostConfig& host = config.host;
  Engine engine = Engine::CopyWithin;
  // A copy within the device reads and writes each byte.
  double bytes_per_ns = config.dram.gigabytes_per_second / (transfer.kind == Transfer::Kind::Within ? 2 : 1);
  if (transfer.kind == Transfer::Kind::ToDevice || transfer.kind == Transfer::Kind::ToHost) {
    engine = transfer.kind == Transfer::Kind::ToHost && host.copy_engines > 1 ? Engine::CopyOut : Engine::CopyIn;
    bytes_per_ns = std::min(config.dram.gigabytes_per_second, host.bus_gigabytes_per_second);
    if (is_pageable) bytes_per_ns = std::min(bytes_per_ns, host.pageable_gigabytes_per_second);
  }
  const auto finish = [=, this, is_counted = session_.is_marked](const WorkTimes& times, const Fault*) mutable {
    if (move_bytes) move_bytes();
    transfer.start_cycle = times.start;
    transfer.cycles = times.end - times.start;
    if (is_counted) device_.record(transfer);
  };
  return {.engine = engine,
          .cycles = session_.cycles_in(host.copy_latency_ns + static_cast<double>(transfer.bytes) / bytes_per_ns),
          .finish = finish};
}

Timeline::Work Process::work_for(const work::Copy& copy, const std::string&, u32 stream) {
  const Transfer::Kind kind = is_pinned(copy.to.address)     ? Transfer::Kind::ToHost
                              : is_pinned(copy.from.address) ? Transfer::Kind::ToDevice
                                                             : Transfer::Kind::Within;
  return timed_copy({kind, copy.extent.bytes(), stream}, false, [=, this] {
    for_each_row(copy.to, copy.from, copy.extent,
                 [&](u64 to, u64 from) { device_.copy_on_device(to, from, copy.extent.width); });
    note_write(copy.to.address);
  });
}

Timeline::Work Process::work_for(const work::StagedCopy& copy, const std::string& bytes, u32 stream) {
  return timed_copy({Transfer::Kind::ToDevice, bytes.size(), stream}, true,
                    [=, this] { serve(request::Write{copy.to, copy.extent}, bytes); });
}

Timeline::Work Process::work_for(const work::Transfer& copy, const std::string&, u32 stream) {
  return timed_copy({copy.to_device ? Transfer::Kind::ToDevice : Transfer::Kind::ToHost, copy.bytes, stream}, true, {});
}

Timeline::Work Process::work_for(const work::Fill& fill, const std::string& pattern, u32 stream) {
  const Transfer::Kind kind = is_pinned(fill.to.address) ? Transfer::Kind::ToHost : Transfer::Kind::Fill;
  return timed_copy({kind, fill.extent.bytes(), stream}, false, [=, this] {
    for_each_row(fill.to, fill.to, fill.extent, [&](u64 to, u64) {
      if (pattern.size() == 1) return device_.fill(to, pattern[0], fill.extent.width);
      const std::span<u8> row = device_.edit(to, fill.extent.width);
      for (u64 at = 0; at + pattern.size() <= row.size(); at += pattern.size()) std::ranges::copy(pattern, &row[at]);
      device_.pass_through_l2(to, row.size());
    });
    note_write(fill.to.address);
  });
}

Timeline::Work Process::work_for(const work::Free& work, const std::string&, u32 /*stream*/) {
  return {.finish = [=, this](const WorkTimes&, const Fault*) { serve(request::Free{work.address}, ""); }};
}

Process::Answer Process::serve(request::CheckTensorMap, const std::string& map) {
  const std::string objection = value_in<isa::TensorMap>(map).objection();
  if (objection.empty()) return {};
  session_.warn("cuTensorMapEncodeTiled refused: " + objection);
  return {{cudaErrorInvalidValue}};
}

Process::Answer Process::serve(request::CreateTexture request, const std::string&) try {
  const u64 handle = request.is_image ? device_.create_image(request.texture) : device_.create_texture(request.texture);
  if (request.is_image) images_[handle] = {request.texture.address, false};
  return with_value(*textures_.insert(handle).first);
} catch (const InputError&) {
  return {{cudaErrorInvalidValue}};
}

Process::Answer Process::serve(request::DestroyTexture request, const std::string&) {
  if (!textures_.erase(request.handle)) return {{cudaErrorInvalidValue}};
  images_.erase(request.handle);
  device_.destroy_texture(request.handle);
  return {};
}

void Process::note_write(u64 address) {
  const std::optional<DeviceRange> allocation = device_.find_allocation(address);
  for (auto& [handle, image] : images_) image.is_stale |= allocation && allocation->address == image.rows;
}

// An image is a copy of its array's rows, in the GPU's layout.
void Process::update_images() {
  for (auto& [handle, image] : images_) {
    if (std::exchange(image.is_stale, false)) device_.update_image(handle, image.rows);
  }
}

}  // namespace warpline::cuda
