// Accesses so few that their hits and misses can be worked out on paper. The data is all zeros.

// One thread reads the words that a list names, each after the one before has come.
extern "C" __global__ void follow_list(const int* data, int words_apart, const int* list, int length, int* out) {
  int zero = threadIdx.x;
#pragma unroll 1
  for (int i = 0; i < length; ++i) zero = data[list[i + zero] * words_apart];
  *out = zero;
}

// One warp's load.
extern "C" __global__ void read_doubles(const double* data, int stride, double* out) {
  out[threadIdx.x] = data[threadIdx.x * stride];
}

// `again` is `line` under another name, so that the compiler keeps the last load.
extern "C" __global__ void read_write_read(int* line, const int* again, int* out) {
  line[threadIdx.x] += 1;
  out[threadIdx.x] = again[threadIdx.x];
}

extern "C" __global__ void write_read(int* line, const int* again, int* out) {
  line[threadIdx.x] = 1;
  out[threadIdx.x] = again[threadIdx.x];
}

// Each thread adds up a column, and needs each word before it asks for the next.
extern "C" __global__ void column_sums(const float* matrix, float* sums, int rows) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, width = gridDim.x * blockDim.x;
  float sum = 0;
#pragma unroll 1
  for (int row = 0; row < rows; ++row) sum += matrix[row * width + column];
  sums[column] = sum;
}
