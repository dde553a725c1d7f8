// What the runtime inside a CUDA program asks of `warpline exec`, which holds the GPU. Both ends come from one build,
// so values travel as their bytes.
#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <string>
#include <variant>

#include "isa/exec/texture.h"
#include "sim/cuda/include/cuda_runtime_errors.h"

namespace warpline::cuda {

// Holds the name of the server's socket, in the abstract namespace.
constexpr const char* kSocketVariable = "WARPLINE_SOCKET";
// Holds a path to the file behind pinned and managed memory. An offset in it is a device address.
constexpr const char* kMirrorVariable = "WARPLINE_MIRROR";
constexpr int kStoppedStatus = 2;

struct DeviceFacts {
  std::array<char, 256> name;
  double compute_capability, clock_mhz, dram_bytes_per_second;
  u64 memory_bytes;
  u32 cores, max_threads_per_block, max_threads_per_core, max_blocks_per_core, registers_per_core;
  u32 shared_bytes_per_core, max_shared_bytes_per_block, reserved_shared_bytes, l2_bytes, bus_bits;
  u32 bank_bytes, single_to_double_ratio;
  bool l1_caches_global_loads;
};

struct KernelFacts {
  u32 static_shared_bytes, constant_bytes, local_bytes, registers, max_threads, architecture;
  bool caches_global_loads;
};

struct Parameter {
  u64 offset, bytes;
};

struct Shape {
  isa::Dim3 grid, block;
  u32 shared_bytes = 0;
  s32 carveout_percent = -1;  // negative: no preference
};

// After each: the data that follows it -> the reply's value; the reply's data.
// clang-format off
namespace request {
struct Describe {};                                 // -> ; DeviceFacts
struct Stop {};                                     // a message ->
struct Reset {};                                    // frees all that this process has
struct Allocate { u64 bytes; };                     // a name -> its address
struct Free { u64 address; };
struct Share { u64 address, bytes; };               // keeps the mirror and the device alike around launches
struct Write { u64 address; };                      // the bytes ->
struct Read { u64 address, bytes; };                // -> ; the bytes
struct Fill { u64 address, bytes; u8 value; };
struct LoadModule {};                               // a fat binary -> its module
struct FindSymbol { u64 module; };                  // a name -> its address
struct FindKernel { u64 module; };                  // a name -> its kernel; a Parameter for each
struct DescribeKernel { u64 kernel; };              // -> ; KernelFacts
struct CountBlocks { u64 kernel; Shape shape; };    // -> how many fit on a core
struct Launch { u64 kernel; Shape shape; };         // the parameters -> cycles; what it printed
struct CreateTexture { isa::Texture texture; bool is_image; };  // -> its handle
struct UpdateImage { u64 handle, address; };
struct DestroyTexture { u64 handle; };

using Any = std::variant<Describe, Stop, Reset, Allocate, Free, Share, Write, Read, Fill, LoadModule, FindSymbol,
                         FindKernel, DescribeKernel, CountBlocks, Launch, CreateTexture, UpdateImage, DestroyTexture>;
}  // namespace request
// clang-format on

struct Reply {
  cudaError_t error = cudaSuccess;
  bool faulted = false;  // `error` now sticks
  bool stopped = false;  // the run is over, and the server will say why
  u64 value = 0;
};

template <class Value>
std::string_view bytes_of_value(const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value>);
  return {reinterpret_cast<const char*>(&value), sizeof value};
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
