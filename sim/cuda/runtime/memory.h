// The program's allocations, and which one a pointer is in.
#pragma once

#include "sim/cuda/runtime/context.h"

namespace warpline::cuda {

// Null for the host's ordinary memory.
Region* find_region(const void* pointer);
// Whether only the server can reach the bytes. Fails if they leave their allocation.
bool is_on_device(const void* pointer, u64 bytes);

// Messages name the memory after `call`. Null for no bytes.
void* add_region(Region::Kind kind, u64 bytes, const char* call);
// Lets the host use device memory at its own address.
void share_with_host(u64 address, u64 bytes);
void unmap(const Region& region);

// A __device__, __constant__ or __managed__ variable, by its stand-in on the host.
const Region& find_symbol(const void* symbol);

}  // namespace warpline::cuda
