// One process of the program: what it has on the device, and the answer to each of its requests. Its members are spread
// over the process*.cpp files.
#pragma once

#include <chrono>
#include <deque>
#include <list>

#include "sim/cuda/server/session.h"

namespace warpline::cuda {

class Process {
 public:
  Process(int socket, Session& session);

  // Negative once the process has gone.
  int socket() const { return socket_ ? int{*socket_} : -1; }
  void take_request();
  // Replies to the calls that need wait no longer.
  void answer_waits(bool device_has_moved);
  // Frees what it had, once it has gone and its work has ended.
  bool clear_up_if_gone();

  // How far its calls need the device to run.
  std::optional<u64> awaited_cycle() const;
  // For how long it may be silent before its work starts unasked, if it could see that work without a call.
  std::optional<std::chrono::milliseconds> patience() const;
  bool is_in_host_function() const { return !host_calls_running_.empty(); }

 private:
  using Answer = Message<Reply>;
  // None while the call waits.
  using LateAnswer = std::optional<Answer>;

  struct LoadedModule {
    ModuleHandle handle;
    bool caches_global_loads;
  };
  struct LoadedKernel {
    KernelHandle handle;
    size_t module;
  };
  struct Image {
    u64 rows;  // their address
    bool is_stale;
  };
  struct Unfinished {
    u64 bytes;        // of its data, which we hold
    bool needs_host;  // it calls the host, or is a kernel that is given the host's memory
    bool is_dropped = false;
  };
  struct Wait {
    u64 request;
    std::function<LateAnswer(bool device_has_moved)> answer;
    std::optional<u64> until;  // the cycle that it needs the device to run to
  };

  static Answer with_value(u64 value, std::string_view data = {}) { return {{.value = value}, std::string(data)}; }
  void reply(u64 request, Answer answer);
  void free_all();

  // process.cpp
  Answer serve(request::Describe, const std::string&);
  Answer serve(request::Stop, const std::string& message);
  Answer serve(request::Warn, const std::string& message);
  Answer serve(request::Reset, const std::string&);
  Answer serve(request::Mark, const std::string&);

  // process_memory.cpp
  Answer serve(request::Allocate, const std::string& name);
  Answer serve(request::Free, const std::string&);
  Answer serve(request::ReportEarlyRead, const std::string&);
  Answer serve(request::CountFreeBytes, const std::string&);
  Answer serve(request::SetL2Fetch request, const std::string&);
  Answer serve(request::Write, const std::string& bytes);
  Answer serve(request::Read, const std::string&);
  Answer serve(request::CheckTensorMap, const std::string& map);
  Answer serve(request::CreateTexture, const std::string&);
  Answer serve(request::DestroyTexture, const std::string&);
  Timeline::Work work_for(const work::Copy&, const std::string&, u32 stream);
  Timeline::Work work_for(const work::StagedCopy&, const std::string& bytes, u32 stream);
  Timeline::Work work_for(const work::Transfer&, const std::string&, u32 stream);
  Timeline::Work work_for(const work::Fill&, const std::string& pattern, u32 stream);
  Timeline::Work work_for(const work::Free&, const std::string&, u32 stream);
  Timeline::Work timed_copy(Transfer transfer, bool is_pageable, std::function<void()> move_bytes);
  bool is_pinned(u64 address) const;
  void note_write(u64 address);
  void update_images();

  // process_kernels.cpp
  Answer serve(request::LoadModule, const std::string& image);
  Answer serve(request::BuildOpenCl, const std::string& texts);
  Answer serve(request::UnloadModule, const std::string&);
  Answer serve(request::ListKernels, const std::string&);
  Answer serve(request::FindSymbol, const std::string& name);
  Answer serve(request::FindKernel, const std::string& name);
  Answer serve(request::DescribeKernel, const std::string&);
  Answer serve(request::CountBlocks, const std::string&);
  Answer serve(request::CountClusters, const std::string&);
  Answer serve(request::CheckLaunch, const std::string&);
  Timeline::Work work_for(const work::Kernel&, const std::string& parameters, const request::Submit& submit);
  LaunchOptions options_for(const KernelHandle& kernel, const Shape& shape) const;
  u32 most_dynamic_shared_bytes(const KernelHandle& kernel, const Shape& shape);

  // process_work.cpp
  LateAnswer serve(request::Submit, const std::string& data);
  LateAnswer serve(request::Wait, const std::string& ids);
  LateAnswer serve(request::WaitForAll, const std::string&);
  LateAnswer serve(request::NextHostCall, const std::string&);
  Answer serve(request::TimeWork, const std::string&);
  Answer serve(request::Release, const std::string&);
  Timeline::Work work_for(const work::Marker&, const std::string&, u32 stream);
  Timeline::Work work_for(const work::HostCall&, const std::string&, u32 stream);
  bool needs_host(const work::Any& work, std::string_view data) const;
  void note_fault(const Fault& fault);
  void drop_work_for_host();
  LateAnswer wait(std::optional<u64> until, std::function<LateAnswer(bool device_has_moved)> answer);

  Session& session_;
  Device& device_;
  std::optional<Descriptor> socket_;
  u64 request_ = 0;  // the number of the one being served

  std::vector<LoadedModule> modules_;
  std::vector<LoadedKernel> kernels_;
  std::set<u64> allocations_, pinned_, shared_variables_, textures_;
  std::map<u64, Image> images_;  // by handle

  std::map<WorkId, Unfinished> unfinished_;
  u64 unfinished_bytes_ = 0, unfinished_for_host_ = 0;
  std::list<Wait> waits_;
  std::deque<std::pair<WorkId, u64>> host_calls_due_;  // with their tags
  std::set<WorkId> host_calls_running_;                // those, and the one that it has been told of
  std::string printed_;
  cudaError_t fault_ = cudaSuccess;
};

}  // namespace warpline::cuda
