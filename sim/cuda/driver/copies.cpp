// Copies and sets. Addresses are unified, so a copy's name need not say where its ends are.
#include "sim/cuda/client/copies.h"

#include "sim/cuda/driver/call.h"

using namespace warpline;
using namespace warpline::cuda;

namespace {

// One end of CUDA_MEMCPY2D, and of CUDA_MEMCPY3D.
struct Place {
  enum : u32 { kHost = 1, kArray = 3 };
  u32 type;
  u64 host, device, array;

  u64 address() const {
    if (type == kArray) refuse_call("cuMemcpy with an Array");
    return type == kHost ? host : device;
  }
};
struct End2D {
  u64 x, y;
  Place place;
  u64 pitch;

  Rows rows(const Extent& extent) const { return rows_of_box(place.address(), pitch, 0, {x, y, 0}, extent); }
};
struct End3D {
  u64 x, y, z, level;
  Place place;
  u64 reserved, pitch, height;

  Rows rows(const Extent& extent) const { return rows_of_box(place.address(), pitch, height, {x, y, z}, extent); }
};
struct Copy2D {
  End2D from, to;
  u64 width, height;

  Extent extent() const { return {width, height}; }
};
struct Copy3D {
  End3D from, to;
  Extent size;

  Extent extent() const { return size; }
};

template <class Box>
CUresult copy_box(const Box* box, CUstream stream, CopyMode mode) {
  return driver_call([&] {
    const Extent extent = given(box).extent();
    copy(box->to.rows(extent), box->from.rows(extent), extent, stream_of(stream), mode);
  });
}

template <class Element>
CUresult set_rows(CUdeviceptr to, size_t pitch, Element value, size_t width, size_t height, CUstream stream,
                  CopyMode mode) {
  return driver_call(
      [&] { fill({to, pitch}, bytes_of_value(value), {width * sizeof value, height}, stream_of(stream), mode); });
}

}  // namespace

WARPLINE_DRIVER cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return driver_call([&] { copy({to}, {from}, {bytes}, stream_of(nullptr), CopyMode::Blocking); });
}
WARPLINE_DRIVER cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return driver_call([&] { copy({to}, {from}, {bytes}, stream_of(stream), CopyMode::Staged); });
}
WARPLINE_DRIVER cuMemcpy2D_v2(const Copy2D* box) { return copy_box(box, nullptr, CopyMode::Blocking); }
WARPLINE_DRIVER cuMemcpy2DAsync_v2(const Copy2D* box, CUstream stream) {
  return copy_box(box, stream, CopyMode::Staged);
}
WARPLINE_DRIVER cuMemcpy3D_v2(const Copy3D* box) { return copy_box(box, nullptr, CopyMode::Blocking); }
WARPLINE_DRIVER cuMemcpy3DAsync_v2(const Copy3D* box, CUstream stream) {
  return copy_box(box, stream, CopyMode::Staged);
}
WARPLINE_ALIAS(cuMemcpy2D_v2, cuMemcpy2DUnaligned_v2)

#define WARPLINE_BOTH_FORMS(blocking, asynchronous) \
  WARPLINE_PER_THREAD(blocking, _ptds) WARPLINE_PER_THREAD(asynchronous, _ptsz)
#define WARPLINE_DIRECTION(name)      \
  WARPLINE_ALIAS(cuMemcpy, name##_v2) \
  WARPLINE_ALIAS(cuMemcpyAsync, name##Async_v2) WARPLINE_BOTH_FORMS(name##_v2, name##Async_v2)
WARPLINE_DIRECTION(cuMemcpyHtoD)
WARPLINE_DIRECTION(cuMemcpyDtoH)
WARPLINE_DIRECTION(cuMemcpyDtoD)
WARPLINE_BOTH_FORMS(cuMemcpy, cuMemcpyAsync)
WARPLINE_BOTH_FORMS(cuMemcpy2D_v2, cuMemcpy2DAsync_v2)
WARPLINE_BOTH_FORMS(cuMemcpy3D_v2, cuMemcpy3DAsync_v2)

#define WARPLINE_SETS(bits)                                                                                          \
  WARPLINE_DRIVER cuMemsetD##bits##_v2(CUdeviceptr to, u##bits value, size_t count) {                                \
    return set_rows(to, 0, value, count, 1, nullptr, CopyMode::Blocking);                                            \
  }                                                                                                                  \
  WARPLINE_DRIVER cuMemsetD##bits##Async(CUdeviceptr to, u##bits value, size_t count, CUstream stream) {             \
    return set_rows(to, 0, value, count, 1, stream, CopyMode::Staged);                                               \
  }                                                                                                                  \
  WARPLINE_DRIVER cuMemsetD2D##bits##_v2(CUdeviceptr to, size_t pitch, u##bits value, size_t width, size_t height) { \
    return set_rows(to, pitch, value, width, height, nullptr, CopyMode::Blocking);                                   \
  }                                                                                                                  \
  WARPLINE_DRIVER cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, u##bits value, size_t width, size_t height, \
                                           CUstream stream) {                                                        \
    return set_rows(to, pitch, value, width, height, stream, CopyMode::Staged);                                      \
  }                                                                                                                  \
  WARPLINE_BOTH_FORMS(cuMemsetD##bits##_v2, cuMemsetD##bits##Async)                                                  \
  WARPLINE_BOTH_FORMS(cuMemsetD2D##bits##_v2, cuMemsetD2D##bits##Async)
WARPLINE_SETS(8)
WARPLINE_SETS(16)
WARPLINE_SETS(32)
