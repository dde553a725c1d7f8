"""Calls the driver as Numba does, through ctypes."""

import sys
from ctypes import CDLL, byref, c_float, c_size_t, c_void_p, pointer

count, launches, copies = map(int, sys.argv[1:4])
cuda = CDLL("libcuda.so.1")
context, module, kernel, x = (c_void_p() for _ in range(4))
host, size = (c_float * count)(), c_size_t(4 * count)
error = cuda.cuInit(0) or cuda.cuCtxCreate_v2(byref(context), 0, 0)
error |= cuda.cuModuleLoad(byref(module), sys.argv[4].encode())
error |= cuda.cuModuleGetFunction(byref(kernel), module, b"scale") or cuda.cuMemAlloc_v2(byref(x), size)
for _ in range(copies):
    error |= cuda.cuMemcpyHtoD_v2(x, host, size) or cuda.cuMemcpyDtoH_v2(host, x, size)
for _ in range(launches):
    error |= cuda.cuLaunchKernel(kernel, count // 256, 1, 1, 256, 1, 1, 0, None, byref(pointer(x)), None)
sys.exit(error or cuda.cuCtxSynchronize())
