// Asynchronous copies from global to shared memory.
#pragma once
// clang-format off

WARPLINE_DEVICE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  const unsigned shared = __cvta_generic_to_shared(to), copied = bytes - zeros;
  if (bytes == 4) asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(shared), "l"(from), "r"(copied) : "memory");
  if (bytes == 8) asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(shared), "l"(from), "r"(copied) : "memory");
  if (bytes == 16) asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared), "l"(from), "r"(copied) : "memory");
}

WARPLINE_DEVICE void __pipeline_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <size_t kMost = 8>
WARPLINE_DEVICE void __pipeline_wait_prior(size_t groups) {
  if (groups >= kMost) asm volatile("cp.async.wait_group %0;" ::"n"(kMost) : "memory");
  else if constexpr (kMost > 0) __pipeline_wait_prior<kMost - 1>(groups);
}
