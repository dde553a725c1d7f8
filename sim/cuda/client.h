// One process of the program: what it has on the device, and the answer to each of its requests.
#pragma once

#include <exception>
#include <set>

#include "sim/cuda/fat_binary.h"
#include "sim/cuda/mirror.h"
#include "sim/cuda/protocol.h"

namespace warpline::cuda {

// What the processes have in common.
struct Session {
  Device& device;
  std::string& printed;  // by the kernel that is running
  std::string program_name;
  MirrorFile mirror_file;
  u64 modules_loaded = 0, launches_refused = 0;
  bool has_faulted = false;
  std::exception_ptr error;  // that has ended the run
};

class Client {
 public:
  using Answer = Message<Reply>;

  explicit Client(Session& session) : session_(session), device_(session.device) {}

  Answer answer(const Message<request::Any>& message);
  void free_all();

 private:
  struct LoadedModule {
    ModuleHandle handle;
    DeviceCode code;
  };
  struct LoadedKernel {
    KernelHandle handle;
    size_t module;
  };

  Answer serve(request::Describe, const std::string&);
  Answer serve(request::Stop, const std::string& message);
  Answer serve(request::Reset, const std::string&);
  Answer serve(request::Allocate, const std::string& name);
  Answer serve(request::Free, const std::string&);
  Answer serve(request::Share, const std::string&);
  Answer serve(request::Write, const std::string& bytes);
  Answer serve(request::Read, const std::string&);
  Answer serve(request::Fill, const std::string&);
  Answer serve(request::LoadModule, const std::string& fat_binary);
  Answer serve(request::FindSymbol, const std::string& name);
  Answer serve(request::FindKernel, const std::string& name);
  Answer serve(request::DescribeKernel, const std::string&);
  Answer serve(request::CountBlocks, const std::string&);
  Answer serve(request::Launch, const std::string& parameters);
  Answer serve(request::CreateTexture, const std::string&);
  Answer serve(request::UpdateImage, const std::string&);
  Answer serve(request::DestroyTexture, const std::string&);

  LaunchOptions options_for(u64 kernel, const Shape& shape) const;

  Session& session_;
  Device& device_;
  std::vector<LoadedModule> modules_;
  std::vector<LoadedKernel> kernels_;
  std::set<u64> allocations_, textures_;
  std::map<DeviceAddress, Mirror> mirrors_;
};

}  // namespace warpline::cuda
