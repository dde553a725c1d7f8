// The one device: what it says of itself, its limits, and its contexts.
#pragma once

#include "sim/cuda/client/context.h"

// All contexts share one Context.
struct CUctx_st {
  unsigned flags = 0;
};

namespace warpline::cuda {

constexpr u32 kLongestTexture = 1 << 28;  // in texels
constexpr int kDriverVersion = 13000;
constexpr std::string_view kDeviceUuid = "Warpline GPU 000", kBusId = "0000:01:00.0";

const DeviceFacts& device_facts();
void check_device(int ordinal);
// As cudaDeviceAttr and CUdevice_attribute number them.
int device_attribute(int attribute);
// Writes as much of it as fits, and a NUL.
void give_text(std::string_view text, char* buffer, int bytes);

// As cudaLimit numbers them.
void set_limit(int limit, size_t value);
size_t get_limit(int limit);
// As cudaFuncCache and cudaSharedMemConfig number them.
int carveout_percent_for(int cache_preference);
void set_bank_size(int choice);
int get_bank_size();

// Frees everything.
void reset_device();

CUctx_st& primary_context();
// This thread's, with the current one last.
std::vector<CUctx_st*>& context_stack();
// The runtime's hold on the primary context counts once.
int& primary_context_users();
// Makes the primary context current if none is.
void enter_runtime();

}  // namespace warpline::cuda
