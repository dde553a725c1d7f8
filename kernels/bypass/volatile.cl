// OpenCL has no switch for the L1, but a volatile load has to go around it.
kernel void scattered(global volatile const float* table, global const int* indices, int count, global float* sums) {
  const int thread = get_global_id(0);
  float sum = 0;
#pragma unroll 4
  for (int i = thread; i < count; i += get_global_size(0)) sum += table[indices[i]];
  sums[thread] = sum;
}
