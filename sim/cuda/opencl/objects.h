// OpenCL's objects, and the frame in which each of its calls runs. The ICD loader finds our calls through the table
// that each object starts with.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

#include <algorithm>

#include "sim/cuda/client/device.h"
#include "sim/cuda/client/streams.h"

namespace warpline::cuda::opencl {

const cl_icd_dispatch& dispatch_table();

// Ends a call with one of OpenCL's codes.
struct Refusal {
  cl_int code;
};

inline void expect(bool condition, cl_int otherwise = CL_INVALID_VALUE) {
  if (!condition) throw Refusal{otherwise};
}

// Each kind has the code for a handle that is none of its objects.
template <class Self, cl_int kInvalid>
struct Object {  // NOLINT(bugprone-crtp-constructor-accessibility)
  // Keeps an object alive for another.
  using Hold = std::shared_ptr<Self>;

  // The program's handles, each with a hold for every reference.
  static std::map<const Self*, std::vector<Hold>>& references() {
    static auto* const all = new std::map<const Self*, std::vector<Hold>>;
    return *all;
  }
  static Self* publish(Hold object) { return references()[object.get()].emplace_back(object).get(); }
  static Hold hold(const Self* handle) {
    expect(references().contains(handle), kInvalid);
    return references()[handle].front();
  }
  static Self& at(const Self* handle) { return *hold(handle); }
  cl_uint reference_count() const { return references()[static_cast<const Self*>(this)].size(); }

  const cl_icd_dispatch* dispatch = &dispatch_table();
};

}  // namespace warpline::cuda::opencl

struct _cl_platform_id {
  const cl_icd_dispatch* dispatch = &warpline::cuda::opencl::dispatch_table();
};

struct _cl_device_id : _cl_platform_id {};

// The program may hold a child after it has let go of the parent, and be given the parent's handle again. So contexts
// and queues stay for good.
struct _cl_context : warpline::cuda::opencl::Object<_cl_context, CL_INVALID_CONTEXT> {
  std::vector<cl_context_properties> properties;
};

struct _cl_command_queue : warpline::cuda::opencl::Object<_cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
  cl_context context = nullptr;
  cl_command_queue_properties properties = 0;
  CUstream_st stream{.is_blocking = false};
};

struct _cl_event : warpline::cuda::opencl::Object<_cl_event, CL_INVALID_EVENT> {
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;  // none for a user's event
  cl_command_type type = CL_COMMAND_USER;
  warpline::cuda::WorkId first = 0, last = 0;
  cl_int status = CL_SUBMITTED;  // of a user's event
};

struct _cl_mem : warpline::cuda::opencl::Object<_cl_mem, CL_INVALID_MEM_OBJECT> {
  struct Mapping {
    std::shared_ptr<char> bytes;
    size_t offset, count;
    bool is_written;
  };

  cl_context context = nullptr;
  cl_mem_flags flags = 0;
  warpline::u64 address = 0;
  size_t bytes = 0, offset = 0;
  char* host = nullptr;              // of CL_MEM_USE_HOST_PTR
  Hold parent;                       // of a sub-buffer
  std::shared_ptr<void> allocation;  // frees the memory
  std::vector<std::shared_ptr<void>> destructor_callbacks;
  std::multimap<const void*, Mapping> mappings;
};

struct _cl_program : warpline::cuda::opencl::Object<_cl_program, CL_INVALID_PROGRAM> {
  cl_context context = nullptr;
  std::string source, binary, options, log;
  cl_build_status status = CL_BUILD_NONE;
  CUmod_st* module = nullptr;  // it is never unloaded: that would wait for queues that may be waiting for the caller
};

struct _cl_kernel : warpline::cuda::opencl::Object<_cl_kernel, CL_INVALID_KERNEL> {
  struct Argument {
    char space;  // see binary.h
    std::optional<std::string> value;
    size_t local_bytes = 0;
  };

  _cl_program::Hold program;
  CUfunc_st* function = nullptr;
  std::vector<Argument> arguments;
};

namespace warpline::cuda::opencl {

cl_platform_id the_platform();
cl_device_id the_device();
// Each file adds its calls.
void add_platform_calls(cl_icd_dispatch& table);
void add_queue_calls(cl_icd_dispatch& table);
void add_buffer_calls(cl_icd_dispatch& table);
void add_program_calls(cl_icd_dispatch& table);

// NVIDIA's OpenCL also says CL_OUT_OF_RESOURCES after a kernel's fault.
template <class Body>
cl_int cl_call(Body body) {
  const CallLock lock;
  try {
    body();
    return CL_SUCCESS;
  } catch (const Refusal& refusal) {
    return refusal.code;
  } catch (const Failure& failure) {
    if (failure.error == cudaErrorMemoryAllocation) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return failure.error == cudaErrorInvalidValue ? CL_INVALID_VALUE : CL_OUT_OF_RESOURCES;
  }
}

// For a call that returns what `make` does, and its code by a pointer.
template <class Make>
auto create(cl_int* code, Make make) {
  decltype(make()) result{};
  set_if_wanted(code, cl_call([&] { result = make(); }));
  return result;
}

template <class Kind>
cl_int retain(Kind* handle) {
  return cl_call([&] { Kind::publish(Kind::hold(handle)); });
}

template <class Kind, bool kStays = false>
cl_int release_object(Kind* handle) {
  return cl_call([&] {
    const auto last = Kind::hold(handle);
    auto& holds = Kind::references()[handle];
    if (!kStays || holds.size() > 1) holds.pop_back();
    if (holds.empty()) Kind::references().erase(handle);
  });
}

// Where the answer to a clGet*Info goes.
struct Info {
  size_t room;
  void* place;
  size_t* bytes;

  void raw(std::string_view answer) const {
    expect(!place || room >= answer.size());
    if (place) answer.copy(static_cast<char*>(place), answer.size());
    set_if_wanted(bytes, answer.size());
  }
  void text(const std::string& answer) const { raw({answer.c_str(), answer.size() + 1}); }
  template <class Value>
  void value(std::type_identity_t<Value> answer) const {
    raw(bytes_of_value(answer));
  }
};

// What a command waits for, and where its event goes.
struct Command {
  cl_command_queue queue;
  cl_command_type type;
  cl_uint count;
  const cl_event* events;
  cl_event* event;
  cl_bool blocks = CL_FALSE;
};

// `submit_to` returns the first work that it has submitted.
cl_int enqueue(const Command& command, const std::function<WorkId(CUstream_st&)>& submit_to);
// The last work of every queue.
std::vector<WorkId> work_of_all_queues();

}  // namespace warpline::cuda::opencl
