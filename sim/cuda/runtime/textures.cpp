// Arrays and texture objects.
#include <algorithm>

#include "sim/cuda/client/memory.h"
#include "sim/cuda/runtime/copies.h"

namespace warpline::cuda {
namespace {

using isa::Type;

isa::Texture texture_of(const cudaChannelFormatDesc& format, const void* start, size_t width, size_t height) {
  constexpr std::array<std::array<Type, 3>, 3> kTypes{
      {{Type::S8, Type::S16, Type::S32}, {Type::U8, Type::U16, Type::U32}, {Type::None, Type::F16, Type::F32}}};
  require(static_cast<size_t>(format.f) < kTypes.size(), cudaErrorInvalidChannelDescriptor);
  const auto type = std::ranges::find(kTypes[format.f], static_cast<u32>(format.x), isa::bits_of);
  const u32 channels = format.w ? 4 : format.y ? 2 : 1;
  const int second = channels > 1 ? format.x : 0, rest = channels > 2 ? format.x : 0;
  require(format.x && type != kTypes[format.f].end() && format.y == second && format.z == rest && format.w == rest,
          cudaErrorInvalidChannelDescriptor);
  require(width > 0 && width <= kLongestTexture && height <= kLongestTexture);
  return {.address = address_of(start),
          .type = *type,
          .width = static_cast<u32>(width),
          .height = static_cast<u32>(height),
          .channels = channels};
}

isa::Texture texture_of(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) return context().arrays.at(resource.res.array.array).rows;
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    const u32 texel_bytes = texture_of(linear.desc, nullptr, 1, 0).texel_bytes();
    return texture_of(linear.desc, linear.devPtr, linear.sizeInBytes / texel_bytes, 0);
  }
  const auto& pitched = resource.res.pitch2D;
  require(resource.resType == cudaResourceTypePitch2D && pitched.height > 0 && pitched.pitchInBytes <= UINT32_MAX);
  isa::Texture texture = texture_of(pitched.desc, pitched.devPtr, pitched.width, pitched.height);
  texture.pitch = pitched.pitchInBytes;
  return texture;
}

void set_sampling(isa::Texture& texture, const cudaTextureDesc& sampling) {
  const bool is_narrow_integer = is_integer(texture.type) && bytes_of(texture.type) < 4;
  texture.normalized_values = sampling.readMode == cudaReadModeNormalizedFloat && is_narrow_integer;
  if (sampling.sRGB) stop("sRGB textures are not supported; convert the texels in the kernel");
  if (texture.height == 0) return;  // linear memory is only indexed

  texture.normalized_coordinates = sampling.normalizedCoords;
  texture.linear_filter = sampling.filterMode == cudaFilterModeLinear;
  require(!texture.linear_filter || texture.reads_reals(), cudaErrorInvalidFilterSetting);
  // Only normalised coordinates repeat.
  const auto mode_along = [&](int axis) {
    using enum isa::Sampler::Mode;
    const cudaTextureAddressMode mode = sampling.addressMode[axis];
    if (mode == cudaAddressModeBorder) return Border;
    if (!sampling.normalizedCoords || mode == cudaAddressModeClamp) return Clamp;
    return mode == cudaAddressModeWrap ? Wrap : Mirror;
  };
  const std::array modes{mode_along(0), mode_along(1), mode_along(2)};
  texture.modes = modes;
  if (std::ranges::count(modes, isa::Sampler::Mode::Border) && std::ranges::count(sampling.borderColor, 0.0F) != 4)
    stop("a texture's border colour must be 0");
}

size_t row_bytes(const isa::Texture& rows) { return size_t{rows.width} * rows.texel_bytes(); }

// Runs `copy(first byte, pitch)` on an array, from byte `x` of row `y`.
template <class Copy>
cudaError_t copy_array(cudaArray_const_t array, size_t x, size_t y, Copy copy) {
  return api_call([&] {
    const isa::Texture& rows = context().arrays.at(array).rows;
    require(x < row_bytes(rows) && y < rows.height);
    succeed(copy(pointer_to(rows.address + y * row_bytes(rows) + x), row_bytes(rows)));
  });
}

cudaError_t copy_to_array(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                          size_t height, cudaMemcpyKind kind, InStream stream) {
  return copy_array(to, x, y, [&](char* first, size_t row) {
    require(x + width <= row);
    return copy_rows(first, row, from, pitch, width, height, kind, stream);
  });
}

}  // namespace
}  // namespace warpline::cuda

using namespace warpline;
using namespace warpline::cuda;

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  return api_call([&] {
    constexpr size_t kDeepest = 1 << 14, kFaces = 6;
    const bool is_layered = flags & cudaArrayLayered, is_cube = flags & cudaArrayCubemap;
    require(array != nullptr && extent.depth <= kDeepest);
    require(is_layered ? extent.depth > 0 : extent.height > 0 || extent.depth == 0);
    require(!is_cube ||
            (extent.width == extent.height && (is_layered ? extent.depth % kFaces == 0 : extent.depth == kFaces)));
    isa::Texture rows = texture_of(given(format), nullptr, extent.width, std::max<size_t>(extent.height, 1));
    rows.depth = extent.depth;
    rows.is_layered = is_layered || is_cube;
    require(rows.rows() <= UINT32_MAX / row_bytes(rows), cudaErrorMemoryAllocation);
    rows.address = allocate(Region::Kind::Device, row_bytes(rows) * rows.rows(), "cudaMallocArray");
    *array = context().arrays.add({rows});
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return api_call([&] {
    if (!array) return;
    release(context().arrays.at(array).rows.address, false);
    context().arrays.remove(array);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return api_call([&] {
    const isa::Texture& rows = context().arrays.at(array).rows;
    const auto bits_in = [&](u32 channel) {
      return channel < rows.channels ? static_cast<int>(bits_of(rows.type)) : 0;
    };
    given(format) = {bits_in(0), bits_in(1), bits_in(2), bits_in(3),
                     is_real(rows.type)     ? cudaChannelFormatKindFloat
                     : is_signed(rows.type) ? cudaChannelFormatKindSigned
                                            : cudaChannelFormatKindUnsigned};
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_array(to, x, y, [&](char* first, size_t) { return cudaMemcpy(first, from, bytes, kind); });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return copy_array(from, x, y, [&](char* first, size_t) { return cudaMemcpy(to, first, bytes, kind); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
  return copy_to_array(to, x, y, from, pitch, width, height, kind, {});
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_to_array(to, x, y, from, pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
  return copy_array(from, x, y, [&](char* first, size_t row) {
    require(x + width <= row);
    return cudaMemcpy2D(to, pitch, first, row, width, height, kind);
  });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  return api_call([&] {
    require(handle != nullptr);
    if (view) stop("resource views are not supported; pass none to cudaCreateTextureObject");
    isa::Texture texture = texture_of(given(resource));
    set_sampling(texture, given(sampling));
    const bool is_image = resource->resType == cudaResourceTypeArray;
    *handle = ask(request::CreateTexture{texture, is_image}).head.value;
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
  return api_call([&] {
    if (handle == 0) return;
    await_all();
    ask(request::DestroyTexture{handle});
  });
}

WARPLINE_PER_THREAD(cudaMemcpyToArray, _ptds)
WARPLINE_PER_THREAD(cudaMemcpyFromArray, _ptds)
WARPLINE_PER_THREAD(cudaMemcpy2DToArray, _ptds)
WARPLINE_PER_THREAD(cudaMemcpy2DFromArray, _ptds)
WARPLINE_PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz)
