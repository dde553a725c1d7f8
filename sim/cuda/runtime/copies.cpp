// Copies and sets, in one, two and three dimensions, and of symbols.
#include "sim/cuda/runtime/memory.h"

namespace warpline::cuda {
namespace {

void set_bytes(void* to, int byte, u64 bytes) {
  if (bytes == 0) return;
  require(find_region(to) != nullptr);
  if (is_on_device(to, bytes)) {
    ask(request::Fill{address_of(to), bytes, static_cast<u8>(byte)});
  } else {
    std::memset(to, byte, bytes);
  }
}

// A box within pitched memory.
struct Box {
  cudaPitchedPtr memory;
  cudaPos corner;

  char* row(size_t y, size_t z) const {
    return static_cast<char*>(memory.ptr) + ((corner.z + z) * memory.ysize + corner.y + y) * memory.pitch + corner.x;
  }
  void check(const cudaExtent& extent) const {
    require(corner.x + extent.width <= memory.pitch || extent.height * extent.depth == 1, cudaErrorInvalidPitchValue);
    is_on_device(row(0, 0), row(extent.height - 1, extent.depth - 1) + extent.width - row(0, 0));
  }
};

// Calls `move(to, from, bytes)` for each row, or for each plane where rows follow one another.
template <class Move>
void for_each_row(const Box& to, const Box& from, const cudaExtent& extent, Move move) {
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return;
  to.check(extent);
  from.check(extent);
  const size_t rows = to.memory.pitch == extent.width && from.memory.pitch == extent.width ? extent.height : 1;
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; y += rows) move(to.row(y, z), from.row(y, z), rows * extent.width);
  }
}

char* within_symbol(const void* symbol, size_t offset, size_t bytes) {
  const Region& region = find_symbol(symbol);
  require(offset <= region.bytes && bytes <= region.bytes - offset);
  return pointer_to(region.start + offset);
}

// Pointers decide where the bytes go, but the host's ordinary memory cannot pass for the device's.
void check_direction(const void* to, const void* from, cudaMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice) require(find_region(to) != nullptr);
  if (kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice) require(find_region(from) != nullptr);
}

void copy_bytes(void* to, const void* from, u64 bytes) {
  constexpr u64 kPieceBytes = 1 << 20;
  const bool to_device = is_on_device(to, bytes), from_device = is_on_device(from, bytes);
  for (u64 done = 0; done < bytes; done += kPieceBytes) {
    const u64 count = std::min(kPieceBytes, bytes - done);
    const std::string fetched = from_device ? ask(request::Read{address_of(from) + done, count}).data : "";
    const char* piece = from_device ? fetched.data() : static_cast<const char*>(from) + done;
    if (to_device) {
      ask(request::Write{address_of(to) + done}, {piece, count});
    } else {
      std::memmove(static_cast<char*>(to) + done, piece, count);
    }
  }
}

void checked_copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  if (bytes == 0) return;
  check_direction(to, from, kind);
  copy_bytes(to, from, bytes);
}

}  // namespace
}  // namespace warpline::cuda

using namespace warpline::cuda;

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return api_call([&] { checked_copy(to, from, bytes, kind); });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return api_call([&] {
    if (given(copy).srcArray || copy->dstArray) stop("cudaMemcpy3D cannot copy an array; use cudaMemcpy2DToArray");
    for_each_row({copy->dstPtr, copy->dstPos}, {copy->srcPtr, copy->srcPos}, copy->extent,
                 [&](char* to, const char* from, size_t bytes) { checked_copy(to, from, bytes, copy->kind); });
  });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  const cudaMemcpy3DParms copy{.srcPtr = {const_cast<void*>(from), from_pitch},
                               .dstPtr = {to, to_pitch},
                               .extent = {width, height, 1},
                               .kind = kind};
  return cudaMemcpy3D(&copy);
}

cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
  return api_call([&] { set_bytes(to, byte, bytes); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int byte, cudaExtent extent) {
  return api_call([&] {
    for_each_row({to}, {to}, extent, [&](char* row, const char*, size_t bytes) { set_bytes(row, byte, bytes); });
  });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t height) {
  return cudaMemset3D({to, pitch}, byte, {width, height, 1});
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api_call([&] { given(pointer) = within_symbol(symbol, 0, 0); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return api_call([&] { given(bytes) = find_symbol(symbol).bytes; });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return api_call([&] { checked_copy(within_symbol(symbol, offset, bytes), from, bytes, kind); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return api_call([&] { checked_copy(to, within_symbol(symbol, offset, bytes), bytes, kind); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return in_stream(stream, cudaMemcpy, to, from, bytes, kind);
}
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return in_stream(stream, cudaMemcpy2D, to, to_pitch, from, from_pitch, width, height, kind);
}
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return in_stream(stream, cudaMemcpy3D, copy);
}
cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  return in_stream(stream, cudaMemset, to, byte, bytes);
}
cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream) {
  return in_stream(stream, cudaMemset2D, to, pitch, byte, width, height);
}
cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int byte, cudaExtent extent, cudaStream_t stream) {
  return in_stream(stream, cudaMemset3D, to, byte, extent);
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return in_stream(stream, cudaMemcpyToSymbol, symbol, from, bytes, offset, kind);
}
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return in_stream(stream, cudaMemcpyFromSymbol, to, symbol, bytes, offset, kind);
}

#define WARPLINE_BOTH_FORMS(name) WARPLINE_ALIAS(name, _ptds) WARPLINE_ALIAS(name##Async, _ptsz)
WARPLINE_BOTH_FORMS(cudaMemcpy)
WARPLINE_BOTH_FORMS(cudaMemcpy2D)
WARPLINE_BOTH_FORMS(cudaMemcpy3D)
WARPLINE_BOTH_FORMS(cudaMemset)
WARPLINE_BOTH_FORMS(cudaMemset2D)
WARPLINE_BOTH_FORMS(cudaMemset3D)
WARPLINE_BOTH_FORMS(cudaMemcpyToSymbol)
WARPLINE_BOTH_FORMS(cudaMemcpyFromSymbol)
