// Three kernels whose warps each come back to their own lines, and together outgrow the L1; and three that do not.

// k-means: each thread compares its point, one line long, with every centre.
extern "C" __global__ void nearest_centre(const float* points, const float* centres, int* nearest, int features,
                                          int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float least = 1e30f;
  for (int c = 0; c < count; ++c) {
    float distance = 0;
    for (int f = 0; f < features; ++f) {
      const float d = points[i * features + f] - centres[c * features + f];
      distance += d * d;
    }
    if (distance < least) least = distance, nearest[i] = c;
  }
}

// A dense matrix times a vector, with a thread for each row.
extern "C" __global__ void matrix_vector(const float* matrix, const float* x, float* y, int columns) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int j = 0; j < columns; ++j) sum += matrix[row * columns + j] * x[j];
  y[row] = sum;
}

// A step of a graph search: each thread walks its vertex's edges, and looks at each neighbour's level.
extern "C" __global__ void lowest_neighbour(const int* edges, const int* levels, int* lowest, int degree) {
  const int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  int best = 1 << 30;
  for (int e = 0; e < degree; ++e) best = min(best, levels[edges[vertex * degree + e]]);
  lowest[vertex] = best + 1;
}

extern "C" __global__ void saxpy(const float4* x, float4* y, float a) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 u = x[i], v = y[i];
  y[i] = make_float4(a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w);
}

// C = A B, in tiles of 16 by 16 in shared memory.
extern "C" __global__ void tiled_product(const float* a, const float* b, float* c, int n) {
  __shared__ float of_a[16][16], of_b[16][16];
  const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int tile = 0; tile < n; tile += 16) {
    of_a[y][x] = a[row * n + tile + x];
    of_b[y][x] = b[(tile + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += of_a[y][k] * of_b[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// The force on each body from all the sources, which every warp reads in the same order.
extern "C" __global__ void forces(const float4* bodies, float* force, int sources) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 me = bodies[i];
  float sum = 0;
  for (int j = 0; j < sources; ++j) {
    const float4 other = bodies[j];
    const float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
    sum += other.w * rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
  }
  force[i] = sum;
}
