// An OpenCL 1.2 host, through the system's ICD loader. Its argument is the build's options.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <numeric>
#include <string>
#include <vector>

#include "check.h"

const char* kSource = R"(
kernel void weigh(global int* out, global const int* in, constant int* weights, local int* copy, int axes) {
  const size_t i = get_global_id(0);
  copy[get_local_id(0)] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = SCALE * copy[get_local_id(0)] * weights[i % 2] + (get_work_dim() == axes) + in[i & ~1] - in[i | 1];
})";

cl_device_id device;
cl_context context;

cl_program program_of(const char* source) { return clCreateProgramWithSource(context, 1, &source, nullptr, nullptr); }

cl_program from_binary_of(cl_program built) {
  size_t bytes;
  OK(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, nullptr));
  std::vector<unsigned char> binary(bytes);
  const unsigned char* start = binary.data();
  OK(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &bytes, &start, nullptr, nullptr);
  OK(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  return program;
}

int main(int, char** arguments) {
  cl_platform_id platform;
  OK(clGetPlatformIDs(1, &platform, nullptr));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr) == CL_DEVICE_NOT_FOUND);
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr);

  cl_program program = program_of(kSource);
  char log[8192];
  CHECK(clBuildProgram(program, 0, nullptr, "--fast", nullptr, nullptr) == CL_INVALID_BUILD_OPTIONS);
  CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_BUILD_PROGRAM_FAILURE);
  OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr));
  CHECK(std::string(log).find("program.cl:6") != std::string::npos);
  OK(clBuildProgram(program, 0, nullptr, arguments[1], nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(from_binary_of(program), "weigh", nullptr);

  std::vector<int> numbers(700), results(700, -1);
  int weights[]{1, -1};
  const int axes = 2, seven = 7;
  const size_t bytes = numbers.size() * sizeof(int), first[]{100, 0}, items[]{600, 1}, odd_group[]{7, 1};
  cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, nullptr, nullptr);
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
  cl_mem table = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof weights, weights, nullptr);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clSetKernelArg(kernel, 1, sizeof in, &in));
  OK(clSetKernelArg(kernel, 2, sizeof table, &table));
  OK(clSetKernelArg(kernel, 3, 1024, nullptr));
  CHECK(clEnqueueTask(queue, kernel, 0, nullptr, nullptr) == CL_INVALID_KERNEL_ARGS);
  CHECK(clSetKernelArg(kernel, 4, 8, &axes) == CL_INVALID_ARG_SIZE);
  OK(clSetKernelArg(kernel, 4, sizeof axes, &axes));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, first, items, odd_group, 0, nullptr, nullptr) ==
        CL_INVALID_WORK_GROUP_SIZE);

  // Nothing is read from the host before the gate opens, and a buffer lasts until its commands have run.
  cl_event gate = clCreateUserEvent(context, nullptr), ran;
  OK(clEnqueueWriteBuffer(queue, in, CL_FALSE, 0, bytes, numbers.data(), 1, &gate, nullptr));
  OK(clEnqueueFillBuffer(queue, out, &seven, sizeof seven, 0, bytes, 0, nullptr, nullptr));
  OK(clEnqueueNDRangeKernel(queue, kernel, 2, first, items, nullptr, 0, nullptr, &ran));
  OK(clEnqueueReadBuffer(queue, out, CL_FALSE, 0, bytes, results.data(), 0, nullptr, nullptr));
  OK(clReleaseMemObject(in));
  cl_int status;
  OK(clGetEventInfo(ran, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  CHECK(status > CL_COMPLETE);
  std::iota(numbers.begin(), numbers.end(), 0);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(queue));
  CHECK(results[99] == 7 && results[100] == 300 && results[699] == -2097);

  int* mapped = static_cast<int*>(
      clEnqueueMapBuffer(queue, out, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 400, 8, 0, nullptr, nullptr, nullptr));
  mapped[1] = mapped[0] + 1;
  OK(clEnqueueUnmapMemObject(queue, out, mapped, 0, nullptr, nullptr));
  const size_t corner[]{4, 25, 0}, origin[]{0, 0, 0}, column[]{4, 2, 1};
  OK(clEnqueueReadBufferRect(queue, out, CL_TRUE, corner, origin, column, 16, 0, 0, 0, weights, 0, nullptr, nullptr));
  CHECK(weights[0] == 301 && weights[1] == -315);

  cl_ulong start, end;
  OK(clGetEventProfilingInfo(ran, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr));
  OK(clGetEventProfilingInfo(ran, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr));
  std::printf("%lu\n", end - start);
  return failures;
}
