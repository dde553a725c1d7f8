// All that the client remembers, and the frame in which each call of a front runs. The fronts are the runtime, the
// driver and OpenCL.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>

#include "sim/cuda/client/connection.h"

namespace warpline::cuda {

// Ends a call with an error code.
struct Failure {
  cudaError_t error;
};

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!condition) throw Failure{otherwise};
}

// An argument that must not be null.
template <class Value>
Value& given(Value* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

// A result that the caller may do without.
template <class Place, class Value>
void set_if_wanted(Place* place, const Value& value) {
  if (place) *place = value;
}

inline u64 address_of(const void* pointer) { return reinterpret_cast<u64>(pointer); }
inline char* pointer_to(u64 address) { return reinterpret_cast<char*>(address); }  // NOLINT(performance-no-int-to-ptr)

// Objects that the program knows by their address.
template <class Object>
class Handles {
 public:
  Object* add(Object object) {
    auto owner = std::make_unique<Object>(std::move(object));
    const Object* handle = owner.get();
    return objects_.emplace(handle, std::move(owner)).first->second.get();
  }
  bool contains(const void* handle) const { return objects_.contains(handle); }
  Object& at(const void* handle) {
    require(contains(handle), cudaErrorInvalidResourceHandle);
    return *objects_[handle];
  }
  void remove(const void* handle) { require(objects_.erase(handle), cudaErrorInvalidResourceHandle); }

 private:
  std::map<const void*, std::unique_ptr<Object>> objects_;
};

struct Region {
  // The host reaches Managed and Pinned memory at its device address. Registered memory is the host's own.
  enum class Kind : u8 { Device, Managed, Pinned, Registered };
  Kind kind = Kind::Device;
  u64 start = 0, bytes = 0;
  u64 number = 0;  // of the allocation; 0 for a module's variable
  unsigned flags = 0;
  u64 twin = 0;  // of registered memory: where the device reaches it
};

// Something to be done in a stream.
struct Work {
  work::Any what;
  std::string data;
  std::function<void(cudaError_t fault)> host_function;
  std::optional<s32> priority;  // in place of the stream's
};

}  // namespace warpline::cuda

// The runtime and the driver have the same handles.
struct CUgraphNode_st {
  warpline::cuda::Work work;
  std::vector<size_t> predecessors;
  size_t index;
};

// An executable graph is a copy of one.
struct CUgraph_st {
  warpline::u64 id = 0;
  std::deque<CUgraphNode_st> nodes;            // each after its predecessors
  std::vector<std::shared_ptr<void>> memory;   // that was freed during the capture, and is needed at each launch
  std::vector<struct CUstream_st*> capturing;  // the one that began it first
  bool is_spoilt = false;
};

struct CUstream_st {
  bool is_blocking = true;  // takes turns with the legacy stream
  int priority = 0;
  warpline::u32 number = 0;
  warpline::cuda::WorkId last = 0;
  CUgraph_st* capture = nullptr;
  std::vector<size_t> last_nodes;  // of that
};

struct CUevent_st {
  bool is_timed = true;
  warpline::cuda::WorkId marker = 0;
  // If it was recorded during a capture.
  warpline::u64 capture_id = 0;
  std::vector<size_t> nodes;
};

struct CUfunc_st {
  warpline::u64 handle = 0;
  std::string name;
  struct CUmod_st* module = nullptr;
  std::vector<warpline::cuda::Parameter> parameters;
  std::optional<warpline::cuda::KernelFacts> facts;
  warpline::cuda::Shape defaults;  // what its attributes say of each launch
  warpline::isa::Dim3 cluster{0, 0, 0};
  int cluster_policy = 0;
};

struct CUmod_st {
  warpline::u64 handle = 0;
  std::map<std::string, CUfunc_st*> kernels;
  std::map<std::string, warpline::u64> symbols;  // their addresses
};

// Packed rows in device memory. Each texture of it has a copy in the GPU's layout for images.
struct cudaArray {
  warpline::isa::Texture rows;
};

namespace warpline::cuda {

// A reset starts a new one.
struct Context {
  std::map<u64, Region> regions;  // by start
  u64 allocations_made = 0;
  Handles<CUmod_st> modules;
  Handles<CUfunc_st> kernels;
  std::map<const void*, CUmod_st*> registered_modules;   // of the runtime: by fat binary
  std::map<const void*, CUfunc_st*> registered_kernels;  // ... and by the stand-in on the host
  Handles<CUstream_st> streams;
  Handles<CUevent_st> events;
  Handles<CUgraph_st> graphs;
  Handles<cudaArray> arrays;

  CUstream_st legacy_stream;
  std::map<pid_t, CUstream_st> thread_streams;
  std::map<u32, WorkId> since_legacy;   // by blocking stream: its last work, if the legacy stream has had none since
  std::map<u64, CUgraph_st*> captures;  // under way, by id
  u32 streams_made = 0;
  u64 graphs_made = 0;
  WorkId last_submitted = 0, last_awaited = 0;

  cudaError_t fault = cudaSuccess;
  unsigned device_flags = 0;
  int cache_preference = 0;
  std::map<int, size_t> limits;  // those that were set
};

// It outlives the program's destructors, which may still call.
Context& context();

// Throws the reply's error.
Message<Reply> ask(const request::Any& request, std::string_view data = {});
// The same, but other threads may make calls meanwhile.
Message<Reply> ask_and_wait(const request::Any& request, std::string_view data = {});

// One thread at a time is in a call. It may nest them.
class CallLock {
 public:
  CallLock();
  CallLock(const CallLock&) = delete;
  CallLock& operator=(const CallLock&) = delete;
  ~CallLock();
};

// Throws the error of an earlier kernel's fault.
void check_for_fault();

template <class Body>
cudaError_t run_call(Body body) {
  const CallLock lock;
  try {
    check_for_fault();
    body();
    return cudaSuccess;
  } catch (const Failure& failure) {
    return failure.error;
  }
}

struct ErrorText {
  const char *name, *description;
};
// Null texts for a number that is no error's.
ErrorText text_of_error(int error);

}  // namespace warpline::cuda
