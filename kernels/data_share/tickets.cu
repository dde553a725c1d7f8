// Each warp takes a ticket from one counter, as when it reserves room in an output list.
extern "C" __global__ void take_tickets(unsigned* counter, unsigned* tickets) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread % 32 == 0) tickets[thread / 32] = atomicAdd(counter, 1);
}
