// All that the runtime remembers, and the frame in which each of its calls runs.
#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "sim/cuda/include/cuda_runtime_api.h"
#include "sim/cuda/runtime/connection.h"

#define WARPLINE_EXPORT extern "C" __attribute__((visibility("default")))
// A second name for a call. With a default stream for each thread, nvcc's headers append _ptds or _ptsz.
#define WARPLINE_ALIAS(name, suffix) WARPLINE_EXPORT decltype(name) name##suffix __attribute__((alias(#name)));

struct CUstream_st {
  unsigned flags = 0;
};

struct CUevent_st {
  bool is_timed = true;
  std::optional<warpline::u64> cycle;
};

// Packed rows in device memory. Each texture of it has a copy in the GPU's layout for images.
struct cudaArray {
  cudaChannelFormatDesc format;
  warpline::isa::Texture rows;
};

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

inline u64 address_of(const void* pointer) { return reinterpret_cast<u64>(pointer); }
inline char* pointer_to(u64 address) { return reinterpret_cast<char*>(address); }  // NOLINT(performance-no-int-to-ptr)

// Objects that the program knows by their address.
template <class Object>
class Handles {
 public:
  Object* add(const Object& object) {
    auto owner = std::make_unique<Object>(object);
    const Object* handle = owner.get();
    return objects_.emplace(handle, std::move(owner)).first->second.get();
  }
  Object& at(const Object* handle) {
    require(objects_.contains(handle), cudaErrorInvalidResourceHandle);
    return *objects_[handle];
  }
  void remove(const Object* handle) { require(objects_.erase(handle), cudaErrorInvalidResourceHandle); }

 private:
  std::map<const Object*, std::unique_ptr<Object>> objects_;
};

struct Region {
  // The host reaches Managed and Pinned memory at its device address, and Registered memory at its own.
  enum class Kind : u8 { Device, Managed, Pinned, Registered };
  Kind kind = Kind::Device;
  u64 start = 0, bytes = 0;
  u64 twin = 0;  // of registered memory: its copy on the device, once the program has asked for that
  bool is_symbol = false;
};

struct LoadedKernel {
  u64 handle = 0;
  std::vector<Parameter> parameters;
  KernelFacts facts{};
  u32 max_dynamic_shared_bytes = 0;
  int carveout_percent = -1;
};

// cudaDeviceReset starts a new one.
struct Context {
  std::map<u64, Region> regions;  // by start
  u64 allocations_made = 0, allocated_bytes = 0;
  std::map<const void*, u64> modules;  // by fat binary
  std::map<const void*, LoadedKernel> kernels;
  Handles<CUstream_st> streams;
  Handles<CUevent_st> events;
  Handles<cudaArray> arrays;
  std::map<u64, u64> textures;   // by handle: the address of its array, if it has one
  std::set<u64> changed_arrays;  // since the last launch, by address

  u64 cycle = 0;
  cudaError_t fault = cudaSuccess;
  unsigned device_flags = 0;
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;
  std::array<size_t, 3> limits{1 << 10, 1 << 20, 8 << 20};  // by cudaLimit
};

// What a program may use without asking for more.
constexpr u32 kDefaultSharedBytes = 48 << 10;
constexpr u32 kLongestTexture = 1 << 28;  // in texels

// These outlive the program's destructors, which may still call the runtime.
Context& context();
std::recursive_mutex& runtime_mutex();

const DeviceFacts& device_facts();
// Throws the reply's error.
Message<Reply> ask(const request::Any& request, std::string_view data = {});
// The null, legacy and per-thread streams.
inline bool is_built_in(cudaStream_t stream) { return address_of(stream) <= 2; }
void check_stream(cudaStream_t stream);
// Throws the error of an earlier kernel's fault.
void check_for_fault();
cudaError_t remember(cudaError_t error);

template <class Value>
Value value_in(const std::string& data) {
  Value value;
  std::memcpy(&value, data.data(), sizeof value);
  return value;
}

// Runs one call of the API. The work is done before the call returns, which keeps every stream in order.
template <class Body>
cudaError_t api_call(Body body) {
  const std::lock_guard lock(runtime_mutex());
  try {
    check_for_fault();
    body();
    return cudaSuccess;
  } catch (const Failure& failure) {
    return remember(failure.error);
  }
}

// The asynchronous form of `call`.
template <class Call, class... Arguments>
cudaError_t in_stream(cudaStream_t stream, Call* call, Arguments... arguments) {
  const cudaError_t error = api_call([&] { check_stream(stream); });
  return error ? error : call(arguments...);
}

}  // namespace warpline::cuda
