// Copies and sets, in one, two and three dimensions, and of symbols.
#include "sim/cuda/runtime/copies.h"

#include "sim/cuda/client/memory.h"
#include "sim/cuda/runtime/modules.h"

using namespace warpline;
using namespace warpline::cuda;

namespace {

CopyMode mode_of(InStream stream) { return stream ? CopyMode::Staged : CopyMode::Blocking; }

Rows rows_in(const cudaPitchedPtr& memory, const cudaPos& corner, const Extent& extent) {
  return rows_of_box(address_of(memory.ptr), memory.pitch, memory.ysize, {corner.x, corner.y, corner.z}, extent);
}

Rows rows_in_array(cudaArray_t array, const cudaPos& corner, const cudaExtent& texels, u32 texel_bytes) {
  const isa::Texture& rows = context().arrays.at(array).rows;
  const auto fits = [](size_t first, size_t count, u32 size) { return first <= size && count <= size - first; };
  require(rows.texel_bytes() == texel_bytes && fits(corner.x, texels.width, rows.width) &&
          fits(corner.y, texels.height, rows.height) && fits(corner.z, texels.depth, std::max(rows.depth, 1U)));
  return rows_of_box(rows.address, u64{rows.width} * texel_bytes, rows.height,
                     {corner.x * texel_bytes, corner.y, corner.z},
                     {texels.width * texel_bytes, texels.height, texels.depth});
}

// Pointers decide where the bytes go, but the host's ordinary memory cannot pass for the device's.
void check_direction(u64 to, u64 from, cudaMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice) require(find_region(to) != nullptr);
  if (kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice) require(find_region(from) != nullptr);
}

cudaError_t copy_box(const cudaMemcpy3DParms* box, InStream stream) {
  return api_call([&] {
    // With an array on either side, the width counts its texels.
    const cudaArray_t array = given(box).srcArray ? box->srcArray : box->dstArray;
    const u32 unit = array ? context().arrays.at(array).rows.texel_bytes() : 1;
    const Extent extent{box->extent.width * unit, box->extent.height, box->extent.depth};
    if (extent.bytes() == 0) return;
    const auto side = [&](cudaArray_t own, const cudaPitchedPtr& memory, const cudaPos& corner) {
      require(!own || !memory.ptr);
      return own ? rows_in_array(own, corner, box->extent, unit) : rows_in(memory, corner, extent);
    };
    const Rows to = side(box->dstArray, box->dstPtr, box->dstPos), from = side(box->srcArray, box->srcPtr, box->srcPos);
    check_direction(to.address, from.address, box->kind);
    copy(to, from, extent, stream_of(stream.value_or(nullptr)), mode_of(stream));
  });
}

cudaError_t set_box(cudaPitchedPtr to, int byte, cudaExtent size, InStream stream) {
  return api_call([&] {
    const Extent extent{size.width, size.height, size.depth};
    fill(rows_in(to, {}, extent), std::string(1, static_cast<char>(byte)), extent, stream_of(stream.value_or(nullptr)),
         mode_of(stream));
  });
}

char* within_symbol(const void* symbol, size_t offset, size_t bytes) {
  const Region& region = registered_symbol(symbol);
  require(offset <= region.bytes && bytes <= region.bytes - offset);
  return pointer_to(region.start + offset);
}

}  // namespace

cudaError_t warpline::cuda::copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                                      size_t height, cudaMemcpyKind kind, InStream stream) {
  const cudaMemcpy3DParms box{.srcPtr = {const_cast<void*>(from), from_pitch},
                              .dstPtr = {to, to_pitch},
                              .extent = {width, height, 1},
                              .kind = kind};
  return copy_box(&box, stream);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_rows(to, 0, from, 0, bytes, 1, kind);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(to, 0, from, 0, bytes, 1, kind, stream);
}
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return copy_rows(to, to_pitch, from, from_pitch, width, height, kind);
}
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(to, to_pitch, from, from_pitch, width, height, kind, stream);
}
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* box) { return copy_box(box, {}); }
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* box, cudaStream_t stream) { return copy_box(box, stream); }

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return to_device || from_device ? remember(cudaErrorInvalidDevice) : cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes,
                                cudaStream_t stream) {
  return to_device || from_device ? remember(cudaErrorInvalidDevice)
                                  : cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

cudaError_t cudaMemset(void* to, int byte, size_t bytes) { return set_box({to}, byte, {bytes, 1, 1}, {}); }
cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  return set_box({to}, byte, {bytes, 1, 1}, stream);
}
cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t height) {
  return set_box({to, pitch}, byte, {width, height, 1}, {});
}
cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream) {
  return set_box({to, pitch}, byte, {width, height, 1}, stream);
}
cudaError_t cudaMemset3D(cudaPitchedPtr to, int byte, cudaExtent extent) { return set_box(to, byte, extent, {}); }
cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int byte, cudaExtent extent, cudaStream_t stream) {
  return set_box(to, byte, extent, stream);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api_call([&] { given(pointer) = within_symbol(symbol, 0, 0); });
}
cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return api_call([&] { given(bytes) = registered_symbol(symbol).bytes; });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return api_call([&] { succeed(cudaMemcpy(within_symbol(symbol, offset, bytes), from, bytes, kind)); });
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return api_call([&] { succeed(cudaMemcpyAsync(within_symbol(symbol, offset, bytes), from, bytes, kind, stream)); });
}
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return api_call([&] { succeed(cudaMemcpy(to, within_symbol(symbol, offset, bytes), bytes, kind)); });
}
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return api_call([&] { succeed(cudaMemcpyAsync(to, within_symbol(symbol, offset, bytes), bytes, kind, stream)); });
}

#define WARPLINE_BOTH_FORMS(name) WARPLINE_PER_THREAD(name, _ptds) WARPLINE_PER_THREAD(name##Async, _ptsz)
WARPLINE_BOTH_FORMS(cudaMemcpy)
WARPLINE_BOTH_FORMS(cudaMemcpy2D)
WARPLINE_BOTH_FORMS(cudaMemcpy3D)
WARPLINE_BOTH_FORMS(cudaMemset)
WARPLINE_BOTH_FORMS(cudaMemset2D)
WARPLINE_BOTH_FORMS(cudaMemset3D)
WARPLINE_BOTH_FORMS(cudaMemcpyToSymbol)
WARPLINE_BOTH_FORMS(cudaMemcpyFromSymbol)
