// The runtime's calls, family by family: the first argument chooses one.
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "check.h"

__device__ int table[4] = {1, 2, 3, 4};

__global__ void add(int* values, int count, int amount) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) values[i] += amount;
}
__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}
__global__ void greet(char letter, double real, short number) { printf("%c %.1f %d\n", letter, real, number); }
template <class Texel>
__global__ void sample(cudaTextureObject_t texture, float x, float y, Texel* result) {
  *result = tex2D<Texel>(texture, x, y);
}

void memory() {
  int host[4]{}, *device, *pinned, *mapped;
  OK(cudaMalloc(&device, sizeof host));
  OK(cudaMallocHost(&pinned, sizeof host));
  OK(cudaMemcpyFromSymbol(pinned, table, 8, 8));
  add<<<1, 32>>>(pinned, 2, 10);
  OK(cudaMemcpy(device, pinned, 8, cudaMemcpyDefault));
  OK(cudaMemcpy(device + 2, device, 8, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(host, device, sizeof host, cudaMemcpyDefault));
  CHECK(host[0] == 13 && host[3] == 14);

  OK(cudaHostRegister(host, sizeof host, cudaHostRegisterMapped));
  OK(cudaHostGetDevicePointer(&mapped, host + 1, 0));
  add<<<1, 32>>>(mapped, 1, 100);
  OK(cudaDeviceSynchronize());
  CHECK(host[0] == 13 && host[1] == 114);
  OK(cudaHostUnregister(host));

  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, device + 3));
  CHECK(attributes.type == cudaMemoryTypeDevice && !attributes.hostPointer);
  OK(cudaPointerGetAttributes(&attributes, host));
  CHECK(attributes.type == cudaMemoryTypeUnregistered);

  char box[3][2][5]{};
  cudaMemcpy3DParms copy{};
  OK(cudaMalloc3D(&copy.srcPtr, make_cudaExtent(5, 2, 3)));
  OK(cudaMemset3D(copy.srcPtr, 7, make_cudaExtent(5, 2, 3)));
  OK(cudaMemset2D(copy.srcPtr.ptr, copy.srcPtr.pitch, 9, 2, 4));
  copy.dstPtr = make_cudaPitchedPtr(box, 5, 5, 2);
  copy.srcPos = make_cudaPos(1, 0, 1);
  copy.extent = make_cudaExtent(3, 2, 2);
  copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&copy));
  CHECK(box[0][1][0] == 9 && box[0][1][1] == 7 && box[1][0][0] == 7 && box[1][1][3] == 0 && box[2][0][0] == 0);

  OK(cudaMemcpyToSymbol(table, host, 4));
  OK(cudaDeviceReset());
  OK(cudaMemcpyFromSymbol(host, table, 4));
  CHECK(host[0] == 1 && cudaFree(device) == cudaErrorInvalidValue);
}

void errors() {
  int host[2], *device;
  OK(cudaMalloc(&device, 4));
  CHECK(cudaMemcpy(host, device, 8, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidValue && cudaGetLastError() == cudaErrorInvalidValue);
  OK(cudaGetLastError());
  CHECK(cudaMemcpyToSymbol(host, host, 4) == cudaErrorInvalidSymbol);
  CHECK(cudaMemcpyToSymbol(table, host, 8, 12) == cudaErrorInvalidValue);
  CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice);
  OK(cudaFree(device));
  CHECK(cudaFree(device) == cudaErrorInvalidValue);
  CHECK(cudaMemset(device, 0, 4) == cudaErrorInvalidValue);
  CHECK(cudaMalloc(&device, size_t{1} << 50) == cudaErrorMemoryAllocation);
  CHECK(!std::strcmp(cudaGetErrorString(cudaGetLastError()), "out of memory"));
  CHECK(!std::strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady"));
  spin<<<1, 2048>>>(0);
  CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration);
  spin<<<1, dim3(1, 1, 65)>>>(0);
  CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration);
  spin<<<1, 32, 64 << 10>>>(0);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(spin, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10));
  spin<<<1, 32, 64 << 10>>>(0);
  OK(cudaGetLastError());
}

__device__ __attribute__((noinline)) int descend(int depth) {
  volatile int notes[16];
  notes[depth % 16] = depth;
  return depth == 0 ? 0 : descend(depth - 1) + notes[depth % 16];
}
__global__ void recurse(int* depth) { *depth = descend(*depth); }

void limits() {
  int* number;
  size_t value;
  OK(cudaMallocManaged(&number, 4));
  *number = 400;
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 96 << 10));
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 30) == cudaErrorInvalidValue);
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t launch{1, 1, 0, nullptr, &early, 1};
  void* arguments[]{&number};
  OK(cudaLaunchKernelExC(&launch, reinterpret_cast<void*>(recurse), arguments));
  OK(cudaDeviceSynchronize());
  CHECK(*number == 80200);
  OK(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 0));
  OK(cudaDeviceGetLimit(&value, cudaLimitMaxL2FetchGranularity));
  CHECK(value == 32);
  for (const size_t bytes : {1 << 24, 1 << 25}) OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes));
  OK(cudaDeviceGetLimit(&value, cudaLimitMallocHeapSize));
  CHECK(value == 1 << 25);
}

void properties() {
  cudaDeviceProp gpu;
  int cores, blocks, grid, block;
  OK(cudaGetDeviceProperties(&gpu, 0));
  OK(cudaDeviceGetAttribute(&cores, cudaDevAttrMultiProcessorCount, 0));
  CHECK(cores == gpu.multiProcessorCount && gpu.warpSize == 32 && gpu.managedMemory);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 128, 40 << 10));
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add));
  CHECK(grid * block == cores * gpu.maxThreadsPerMultiProcessor);
  std::printf("%s: %d cores, %d threads, %zu shared, %d blocks of %d\n", gpu.name, cores,
              gpu.maxThreadsPerMultiProcessor, gpu.sharedMemPerBlockOptin, blocks, gpu.maxBlocksPerMultiProcessor);
}

void timing() {
  cudaEvent_t start, end;
  float milliseconds;
  int kilohertz;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaEventRecord(start));
  CHECK(cudaEventElapsedTime(&milliseconds, start, end) == cudaErrorInvalidResourceHandle);
  spin<<<1, 1>>>(20000);
  OK(cudaEventRecord(end));
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  OK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
  std::printf("%.0f\n", milliseconds * kilohertz);
  OK(cudaFuncSetCacheConfig(spin, cudaFuncCachePreferShared));
  spin<<<1, 1>>>(0);
}

template <class Texel>
Texel sampled(cudaArray_t array, const cudaTextureDesc& sampling, float x, float y, const void* later = nullptr) {
  cudaResourceDesc resource{};
  resource.res.array.array = array;
  cudaTextureObject_t texture;
  Texel* result;
  OK(cudaMallocManaged(&result, sizeof(Texel)));
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  if (later) OK(cudaMemcpy2DToArray(array, 0, 0, later, 4, 4, 1, cudaMemcpyHostToDevice));
  sample<<<1, 1>>>(texture, x, y, result);
  OK(cudaDeviceSynchronize());
  OK(cudaDestroyTextureObject(texture));
  return *result;
}

template <class Texel, int kWidth>
cudaArray_t array_of(const Texel (&rows)[2][kWidth]) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
  cudaArray_t array;
  OK(cudaMallocArray(&array, &format, kWidth, 2));
  OK(cudaMemcpy2DToArray(array, 0, 0, rows, sizeof rows[0], sizeof rows[0], 2, cudaMemcpyHostToDevice));
  return array;
}

__global__ void sample_slices(cudaTextureObject_t volume, cudaTextureObject_t layers, float* results) {
  results[0] = tex3D<float2>(volume, 1.25f, 0.25f, 2.0f / 3).y;
  results[1] = tex2DLayered<float2>(layers, 0.75f, 1.5f, 2).y;
}

// Three slices of 2 x 2, of which only the last two are filled.
cudaTextureObject_t slices(unsigned flags) {
  float2 texels[8];
  for (int i = 0; i < 8; ++i) texels[i] = {0, 10.0f * i};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float2>();
  cudaMemcpy3DParms copy{};
  OK(cudaMalloc3DArray(&copy.dstArray, &format, {2, 2, 3}, flags));
  copy.srcPtr = {texels, 2 * sizeof(float2), 2, 2};
  copy.extent = {2, 2, 2};
  copy.kind = cudaMemcpyHostToDevice;
  copy.dstPos.z = 2;
  CHECK(cudaMemcpy3D(&copy) == cudaErrorInvalidValue && cudaGetLastError());
  copy.dstPos.z = 1;
  OK(cudaMemcpy3D(&copy));
  cudaResourceDesc resource{};
  resource.res.array.array = copy.dstArray;
  cudaTextureDesc sampling{};
  sampling.normalizedCoords = 1;
  sampling.filterMode = cudaFilterModeLinear;
  sampling.addressMode[1] = cudaAddressModeClamp;
  cudaTextureObject_t texture;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

void textures() {
  float* results;
  OK(cudaMallocManaged(&results, 2 * sizeof(float)));
  sample_slices<<<1, 1>>>(slices(0), slices(cudaArrayLayered), results);
  OK(cudaDeviceSynchronize());
  CHECK(results[0] == 20 && results[1] == 70);
  const float reals[2][4]{{0, 1, 2, 3}, {4, 5, 6, 7}}, changed = 40;
  const float4 vectors[2][2]{{{0, 0, 0, 0}, {0, 0, 0, 0}}, {{0, 0, 0, 0}, {1, 2, 3, 4}}};
  const uchar4 pixels[2][2]{{{0, 51, 0, 255}, {0, 153, 0, 255}}};
  const cudaArray_t image = array_of(reals);
  cudaTextureDesc sampling{};
  CHECK(sampled<float>(image, sampling, 9, 1) == 7);
  const float4 vector = sampled<float4>(array_of(vectors), sampling, 1, 1);
  CHECK(vector.x == 1 && vector.y == 2 && vector.z == 3 && vector.w == 4);
  sampling.normalizedCoords = 1;
  CHECK(sampled<float>(image, sampling, 1.3f, -0.2f) == 5);
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeMirror;
  CHECK(sampled<float>(image, sampling, 1.3f, -0.2f) == 2);
  sampling.filterMode = cudaFilterModeLinear;
  CHECK(sampled<float>(image, sampling, 0.5f, 0.5f) == 3.5f);
  CHECK(sampled<float>(image, sampling, 0.125f, 0.25f, &changed) == changed);
  sampling.readMode = cudaReadModeNormalizedFloat;
  const float4 pixel = sampled<float4>(array_of(pixels), sampling, 0.5f, 0.25f);
  CHECK(pixel.x == 0 && pixel.y > 0.399f && pixel.y < 0.401f && pixel.w == 1);
  OK(cudaFreeArray(image));
}

void fault() {
  int* device;
  OK(cudaMalloc(&device, 4));
  add<<<1, 32>>>(device, 2, 1);
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  CHECK(cudaGetLastError() == cudaErrorIllegalAddress && cudaFree(device) == cudaErrorIllegalAddress);
}

void heedless() {
  add<<<1, 1>>>(nullptr, 1, 1);
  for (int done = 0; !done;) cudaMemcpyFromSymbol(&done, table, sizeof done);
}

extern "C" cudaError_t cudaGraphicsUnregisterResource(struct cudaGraphicsResource*);

int main(int, char** arguments) {
  const auto wants = [&](const char* name) { return !std::strcmp(arguments[1], name); };
#define FAMILY(name) wants(#name) ? name() : void()
  FAMILY(memory), FAMILY(errors), FAMILY(properties), FAMILY(timing), FAMILY(textures), FAMILY(fault), FAMILY(heedless);
  FAMILY(limits);
  if (wants("unsupported")) std::puts("before"), cudaGraphicsUnregisterResource(nullptr);
  if (wants("print") || wants("abort")) {
    std::puts("before");
    greet<<<1, 1>>>('a', 2.5, -3);
    OK(cudaDeviceSynchronize());
    std::puts("after");
    return wants("abort") ? (std::abort(), 0) : std::atoi(arguments[2]);
  }
  return failures;
}
