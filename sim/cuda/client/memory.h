// The program's allocations, and which one an address is in.
#pragma once

#include "sim/cuda/client/context.h"

namespace warpline::cuda {

constexpr u64 kPitchAlignment = 512;

// Null for the host's ordinary memory.
Region* find_region(u64 address);
// Where the device reaches these bytes; none if they are the host's ordinary memory. Fails if they leave their
// allocation.
std::optional<u64> device_address(u64 address, u64 bytes);
// Of pinned, managed or registered memory.
u64 mapped_address(u64 address);

// Messages name the memory after `call`. 0 for no bytes.
u64 allocate(Region::Kind kind, u64 bytes, const char* call, unsigned flags = 0);
// Returns the address and the pitch.
std::pair<u64, u64> allocate_pitched(u64 width, u64 rows, const char* call);
// Waits for the device first, as CUDA does.
void release(u64 address, bool is_pinned);
void release_in_stream(u64 address, CUstream_st& stream, const std::vector<WorkId>& also_after = {});
u64 free_bytes();

// Lets the host reach device memory, which the server shares, at `host`. Both addresses start a page.
void map_shared(u64 host, u64 address, u64 bytes);
void unmap(const Region& region);

// Managed memory is always resident, so advice and prefetches have nothing to do.
void take_memory_hint(u64 address, u64 bytes);

u64 checked_product(u64 a, u64 b);

}  // namespace warpline::cuda
