// What the client inside a program asks of `warpline exec`, which holds the GPU. Both ends come from one build, so
// values travel as their bytes.
#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "isa/exec/texture.h"
#include "sim/cuda/include/cuda_runtime_errors.h"

namespace warpline::cuda {

// Holds the name of the server's socket, in the abstract namespace.
constexpr const char* kSocketVariable = "WARPLINE_SOCKET";
// Holds a path to the file behind pinned and managed memory. An offset in it is a device address.
constexpr const char* kSharedFileVariable = "WARPLINE_SHARED_FILE";
// Is set under --check.
constexpr const char* kCheckVariable = "WARPLINE_CHECK";
constexpr int kStoppedStatus = 2;
// What a block may have without asking for more.
constexpr u32 kDefaultSharedBytes = 48 << 10;

struct DeviceFacts {
  std::array<char, 256> name;
  double compute_capability, clock_mhz, dram_bytes_per_second;
  u64 memory_bytes;
  u32 cores, max_threads_per_block, max_block_z, max_threads_per_core, max_blocks_per_core, registers_per_core;
  u32 shared_bytes_per_core, max_shared_bytes_per_block, reserved_shared_bytes, l2_bytes, l2_fetch_bytes, bus_bits;
  u32 bank_bytes, single_to_double_ratio, copy_engines;
  bool l1_caches_global_loads;
};

struct KernelFacts {
  u32 static_shared_bytes, constant_bytes, local_bytes, registers, max_threads, architecture;
  bool caches_global_loads, needs_cluster;
  std::optional<isa::Dim3> required_block, required_cluster;
};

struct SymbolFacts {
  u64 address, bytes;
  bool is_managed;
};

struct Parameter {
  u64 offset, bytes;
};

// How a kernel is launched.
struct Shape {
  isa::Dim3 grid, block;
  u32 shared_bytes = 0;                 // dynamic
  std::optional<u32> max_shared_bytes;  // of those, if the program has asked for more than the default
  s32 carveout_percent = -1;            // negative: no preference
  std::optional<isa::Dim3> cluster;
  bool allows_large_clusters = false, is_cooperative = false;
  u32 stack_bytes = 0;
  // Of an OpenCL launch: the first work-item, and how many axes it names.
  std::array<u32, 3> first_item{};
  u32 axes = 0;
};

// The host reaches Managed and Pinned memory at its device address. Pinned memory lies across the bus.
enum class Placement : u8 { Device, Managed, Pinned };

struct Extent {
  u64 width = 0, height = 1, depth = 1;  // the width in bytes

  u64 bytes() const { return width * height * depth; }
};

// Where the rows of an Extent lie.
struct Rows {
  u64 address = 0, pitch = 0, plane_pitch = 0;

  static Rows packed(u64 address, const Extent& extent) {
    return {address, extent.width, extent.width * extent.height};
  }
  u64 at(u64 y, u64 z) const { return address + z * plane_pitch + y * pitch; }
  // From the first byte to the end of the last row.
  u64 span(const Extent& extent) const { return at(extent.height - 1, extent.depth - 1) + extent.width - address; }
};

// Calls `move(to, from)` with the addresses of each row.
template <class Move>
void for_each_row(const Rows& to, const Rows& from, const Extent& extent, Move move) {
  for (u64 z = 0; z < extent.depth; ++z) {
    for (u64 y = 0; y < extent.height; ++y) move(to.at(y, z), from.at(y, z));
  }
}

// Names work that was submitted. 0 is none.
using WorkId = u64;
// In cycles since the run began.
struct WorkTimes {
  u64 submitted = 0, start = 0, end = 0;
};

// What the device does in its own time. After each: the data that goes with it.
// clang-format off
namespace work {
struct Marker {};
struct Kernel { u64 kernel; Shape shape; };          // the parameters
struct Copy { Rows to, from; Extent extent; };
struct StagedCopy { Rows to; Extent extent; };       // the bytes, from pageable memory
struct Transfer { u64 bytes; bool to_device; };      // only the time of a pageable copy: the client then moves the bytes
struct Fill { Rows to; Extent extent; };             // the pattern
struct Free { u64 address; };
struct HostCall { u64 tag; };                        // ends with a Release; with a tag, NextHostCall tells of its start

using Any = std::variant<Marker, Kernel, Copy, StagedCopy, Transfer, Fill, Free, HostCall>;
}  // namespace work

// After each: the data that follows it -> the reply's value; the reply's data.
namespace request {
struct Describe {};                                  // -> ; DeviceFacts
struct Stop {};                                      // a message ->
struct Warn {};                                      // a message, which is said once ->
struct Reset {};                                     // frees all that this process has, and forgets its fault
struct Mark { bool starts; };                        // cudaProfilerStart or cudaProfilerStop
struct Allocate { u64 bytes; Placement placement; }; // a name -> its address
struct Free { u64 address; };
struct ReportEarlyRead { u64 address; };             // the host read it before the work that wrote it had ended
struct CountFreeBytes {};                            // -> them
struct SetL2Fetch { u64 bytes; };                    // -> the size that it has been rounded to
struct Write { Rows to; Extent extent; };            // the bytes ->
struct Read { Rows from; Extent extent; };           // -> ; the bytes
struct LoadModule { bool may_fail; };                // PTX, a cubin or a fat binary -> its module; else why not
struct BuildOpenCl {};                               // source, folder and options, NULs between -> ; PTX, else why not
struct UnloadModule { u64 module; };
struct ListKernels { u64 module; };                  // -> ; their names, each ending in a NUL
struct FindSymbol { u64 module; };                   // a name -> ; SymbolFacts
struct FindKernel { u64 module; };                   // a name -> its kernel; a Parameter for each
struct DescribeKernel { u64 kernel; };               // -> ; KernelFacts
struct CountBlocks { u64 kernel; Shape shape; };     // -> how many fit on a core
struct CountClusters { u64 kernel; Shape shape; };   // -> how many fit on the GPU
struct CheckLaunch { u64 kernel; Shape shape; };
struct CheckTensorMap {};                            // the map ->
struct CreateTexture { isa::Texture texture; bool is_image; };  // -> its handle
struct DestroyTexture { u64 handle; };
// The WorkId of each that it follows, and then the work's data -> its WorkId
struct Submit { work::Any work; u32 predecessors; u32 stream; s32 priority; bool is_in_graph; };
// WorkIds -> once they have ended; or, for a query, whether they have by the host's time
struct Wait { bool is_query; };
struct WaitForAll { bool is_leaving; };              // on leaving, work that needs the host is dropped
struct TimeWork { WorkId work; };                    // -> ; WorkTimes
struct NextHostCall {};                              // -> its WorkId, once one starts; its tag
struct Release { WorkId work; };

using Any = std::variant<Describe, Stop, Warn, Reset, Mark, Allocate, Free, CountFreeBytes, Write, Read, LoadModule,
                         BuildOpenCl, UnloadModule, ListKernels, FindSymbol, FindKernel, DescribeKernel, CountBlocks,
                         CountClusters, CheckLaunch, CheckTensorMap, CreateTexture, DestroyTexture, Submit, Wait,
                         WaitForAll, TimeWork, NextHostCall, Release, SetL2Fetch, ReportEarlyRead>;
}  // namespace request
// clang-format on

// Replies may come in another order than their requests, whose number they repeat.
struct Request {
  u64 number = 0;
  request::Any what;
};

struct Reply {
  cudaError_t error = cudaSuccess;
  u64 value = 0;
  u64 number = 0;
  cudaError_t fault = cudaSuccess;  // of a kernel; it sticks
  bool stopped = false;             // the run is over, and the server will say why
  u64 printed_bytes = 0;            // at the end of the data: what kernels have printed since the last reply
};

template <class Value>
std::string_view bytes_of_value(const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value>);
  return {reinterpret_cast<const char*>(&value), sizeof(Value)};  // NOLINT(bugprone-sizeof-expression)
}

template <class Value>
std::string_view bytes_of_values(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

template <class Value>
std::vector<Value> values_in(std::string_view data) {
  std::vector<Value> values(data.size() / sizeof(Value));
  if (!values.empty()) data.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Value));
  return values;
}

template <class Value>
Value value_in(std::string_view data) {
  return values_in<Value>(data).at(0);
}

// The texts between NULs.
inline std::vector<std::string> texts_in(std::string_view data) {
  std::vector<std::string> texts;
  for (; !data.empty(); data.remove_prefix(std::min(texts.back().size() + 1, data.size())))
    texts.emplace_back(data.substr(0, data.find('\0')));
  return texts;
}

// A value and the data that follows it. Both calls return false if the other end has gone.
template <class Head>
struct Message {
  Head head;
  std::string data;

  bool send_to(int socket) const {
    const std::string all = std::string(bytes_of_value(Frame{head, data.size()})) + data;
    return move_all(all.size(), [&](size_t at) { return send(socket, &all[at], all.size() - at, MSG_NOSIGNAL); });
  }

  bool receive_from(int socket) {
    const auto receive = [socket](void* to, size_t bytes) {
      return move_all(bytes, [=](size_t at) { return recv(socket, static_cast<char*>(to) + at, bytes - at, 0); });
    };
    Frame frame;
    if (!receive(&frame, sizeof frame)) return false;
    head = frame.head;
    data.resize(frame.data_bytes);
    return receive(data.data(), data.size());
  }

 private:
  struct Frame {
    Head head;
    u64 data_bytes = 0;
  };

  template <class Move>
  static bool move_all(size_t bytes, Move move) {
    for (size_t done = 0; done < bytes;) {
      const ssize_t moved = move(done);
      if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
      if (moved > 0) done += moved;
    }
    return true;
  }
};

}  // namespace warpline::cuda
