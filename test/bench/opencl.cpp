#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdlib>
#include <vector>

int main(int, char** words) {
  const size_t count = std::atoi(words[1]), group = 256, bytes = count * sizeof(float);
  const int launches = std::atoi(words[2]), copies = std::atoi(words[3]);
  const char* source = "kernel void scale(global float* x) { x[get_global_id(0)] = 0.5f * x[get_global_id(0)] + 1; }";
  std::vector<float> host(count);
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  int error = clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "scale", nullptr);
  cl_mem x = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
  error |= clSetKernelArg(kernel, 0, sizeof(cl_mem), &x);
  for (int i = 0; i < copies; ++i) {
    error |= clEnqueueWriteBuffer(queue, x, CL_TRUE, 0, bytes, host.data(), 0, nullptr, nullptr);
    error |= clEnqueueReadBuffer(queue, x, CL_TRUE, 0, bytes, host.data(), 0, nullptr, nullptr);
  }
  for (int i = 0; i < launches; ++i)
    error |= clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, &group, 0, nullptr, nullptr);
  return error || clFinish(queue);
}
