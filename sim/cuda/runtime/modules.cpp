#include "sim/cuda/runtime/modules.h"

#include "sim/cuda/fat_binary.h"
#include "sim/cuda/runtime/memory.h"

namespace warpline::cuda {
namespace {

// What the compiler puts in the program to point at a fat binary.
struct Wrapper {
  u32 magic, version;
  const FatHeader* fat_binary;
};

struct Registration {
  const Wrapper* wrapper;
  const char* name;
  u64 bytes = 0;
  bool is_managed = false;  // the stand-in is then a pointer, for us to set
};

// By the stand-in on the host. Constructors fill it, perhaps before ours have run.
std::map<const void*, Registration>& registrations() {
  static auto* const all = new std::map<const void*, Registration>;
  return *all;
}

void add_registration(const void* stand_in, const Registration& registration) {
  const std::lock_guard lock(runtime_mutex());
  registrations()[stand_in] = registration;
}

u64 load_module(const Wrapper* wrapper) {
  if (const auto found = context().modules.find(wrapper); found != context().modules.end()) return found->second;
  if (wrapper->version != 1) stop("relocatable device code has no PTX to simulate; rebuild without -rdc=true or -dc");
  const FatHeader* header = wrapper->fat_binary;
  const std::string_view bytes(reinterpret_cast<const char*>(header), header->header_bytes + header->payload_bytes);
  const u64 module = context().modules[wrapper] = ask(request::LoadModule{}, bytes).head.value;
  for (const auto& [stand_in, variable] : registrations()) {
    if (variable.wrapper != wrapper || !variable.is_managed) continue;
    const u64 address = ask(request::FindSymbol{module}, variable.name).head.value;
    share_with_host(address, variable.bytes);
    context().regions[address] = {Region::Kind::Managed, address, variable.bytes, 0, true};
    *static_cast<void**>(const_cast<void*>(stand_in)) = pointer_to(address);
  }
  return module;
}

}  // namespace

LoadedKernel& find_kernel(const void* function) {
  if (const auto found = context().kernels.find(function); found != context().kernels.end()) return found->second;
  const auto found = registrations().find(function);
  require(found != registrations().end() && found->second.bytes == 0, cudaErrorInvalidDeviceFunction);
  const Message<Reply> reply = ask(request::FindKernel{load_module(found->second.wrapper)}, found->second.name);
  LoadedKernel kernel{.handle = reply.head.value};
  for (size_t at = 0; at < reply.data.size(); at += sizeof(Parameter)) {
    kernel.parameters.push_back(value_in<Parameter>(reply.data.substr(at, sizeof(Parameter))));
  }
  kernel.facts = value_in<KernelFacts>(ask(request::DescribeKernel{kernel.handle}).data);
  const u32 allowed = std::min(kDefaultSharedBytes, device_facts().max_shared_bytes_per_block);
  kernel.max_dynamic_shared_bytes = allowed - std::min(allowed, kernel.facts.static_shared_bytes);
  return context().kernels[function] = kernel;
}

const Region& find_symbol(const void* symbol) {
  if (const Region* managed = find_region(symbol); managed && managed->is_symbol) return *managed;
  const auto found = registrations().find(symbol);
  require(found != registrations().end() && found->second.bytes, cudaErrorInvalidSymbol);
  const Registration& variable = found->second;
  const u64 address = ask(request::FindSymbol{load_module(variable.wrapper)}, variable.name).head.value;
  return context().regions.try_emplace(address, Region::Kind::Device, address, variable.bytes, 0, true).first->second;
}

void load_managed_variables() {
  for (const auto& [stand_in, variable] : registrations()) {
    if (variable.is_managed) load_module(variable.wrapper);
  }
}

// The compiler writes the calls to these. A module's handle is its wrapper.
WARPLINE_EXPORT const Wrapper* __cudaRegisterFatBinary(const Wrapper* wrapper) { return wrapper; }
WARPLINE_EXPORT void __cudaRegisterFatBinaryEnd(const Wrapper* /*wrapper*/) {}

WARPLINE_EXPORT void __cudaUnregisterFatBinary(const Wrapper* wrapper) {
  const std::lock_guard lock(runtime_mutex());
  context().modules.erase(wrapper);
  std::erase_if(registrations(), [&](const auto& entry) {
    if (entry.second.wrapper == wrapper) context().kernels.erase(entry.first);
    return entry.second.wrapper == wrapper;
  });
}

WARPLINE_EXPORT void __cudaRegisterFunction(const Wrapper* wrapper, const void* stand_in, char*, const char* name) {
  add_registration(stand_in, {wrapper, name});
}

WARPLINE_EXPORT void __cudaRegisterVar(const Wrapper* wrapper, void* stand_in, char*, const char* name, int,
                                       size_t bytes) {
  add_registration(stand_in, {wrapper, name, bytes});
}

WARPLINE_EXPORT void __cudaRegisterManagedVar(const Wrapper* wrapper, void** pointer, char*, const char* name, int,
                                              size_t bytes) {
  add_registration(static_cast<void*>(pointer), {wrapper, name, bytes, true});
}

WARPLINE_EXPORT char __cudaInitModule(const Wrapper* wrapper) {
  return static_cast<char>(api_call([&] { load_module(wrapper); }) == cudaSuccess);
}

WARPLINE_EXPORT cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

}  // namespace warpline::cuda
