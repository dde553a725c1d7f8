#include "sim/cuda/runtime/modules.h"

#include "sim/cuda/binary/fat_binary.h"
#include "sim/cuda/client/memory.h"
#include "sim/cuda/client/modules.h"

namespace warpline::cuda {
namespace {

struct StandIn {
  enum class Kind : u8 { Kernel, Variable, ManagedVariable };  // the last is a pointer, for us to set
  const FatWrapper* wrapper;
  const char* name;
  Kind kind;
};

struct Registry {
  std::map<const void*, StandIn> stand_ins;
  std::multimap<const FatWrapper*, const void*> by_wrapper;
};

// Constructors fill it, perhaps before ours have run.
Registry& registry() {
  static auto* const all = new Registry;
  return *all;
}

void add_stand_in(const void* address, const StandIn& stand_in) {
  const CallLock lock;
  registry().stand_ins[address] = stand_in;
  registry().by_wrapper.emplace(stand_in.wrapper, address);
}

CUmod_st& module_of(const FatWrapper* wrapper) {
  if (const auto found = context().registered_modules.find(wrapper); found != context().registered_modules.end())
    return *found->second;
  CUmod_st& module = *(context().registered_modules[wrapper] = load_module(image_at(wrapper), false));
  for (auto [entry, end] = registry().by_wrapper.equal_range(wrapper); entry != end; ++entry) {
    const StandIn& variable = registry().stand_ins[entry->second];
    if (variable.kind != StandIn::Kind::ManagedVariable) continue;
    *static_cast<void**>(const_cast<void*>(entry->second)) = pointer_to(find_symbol(module, variable.name).start);
  }
  return module;
}

}  // namespace

CUfunc_st& registered_kernel(const void* function) {
  if (context().kernels.contains(function)) return context().kernels.at(function);
  if (const auto found = context().registered_kernels.find(function); found != context().registered_kernels.end())
    return *found->second;
  const auto found = registry().stand_ins.find(function);
  require(found != registry().stand_ins.end() && found->second.kind == StandIn::Kind::Kernel,
          cudaErrorInvalidDeviceFunction);
  CUfunc_st& kernel = find_kernel(module_of(found->second.wrapper), found->second.name);
  return *(context().registered_kernels[function] = &kernel);
}

const Region& registered_symbol(const void* symbol) {
  if (const Region* managed = find_region(address_of(symbol)); managed && !managed->number) return *managed;
  const auto found = registry().stand_ins.find(symbol);
  require(found != registry().stand_ins.end() && found->second.kind != StandIn::Kind::Kernel, cudaErrorInvalidSymbol);
  return find_symbol(module_of(found->second.wrapper), found->second.name);
}

void load_managed_variables() {
  for (const auto& [address, variable] : registry().stand_ins) {
    if (variable.kind == StandIn::Kind::ManagedVariable) module_of(variable.wrapper);
  }
}

// The compiler writes the calls to these. A module's handle is its wrapper.
WARPLINE_EXPORT const FatWrapper* __cudaRegisterFatBinary(const FatWrapper* wrapper) { return wrapper; }
WARPLINE_EXPORT void __cudaRegisterFatBinaryEnd(const FatWrapper* /*wrapper*/) {}

WARPLINE_EXPORT void __cudaUnregisterFatBinary(const FatWrapper* wrapper) {
  const CallLock lock;
  context().registered_modules.erase(wrapper);
  for (auto [entry, end] = registry().by_wrapper.equal_range(wrapper); entry != end; ++entry) {
    context().registered_kernels.erase(entry->second);
    registry().stand_ins.erase(entry->second);
  }
  registry().by_wrapper.erase(wrapper);
}

WARPLINE_EXPORT void __cudaRegisterFunction(const FatWrapper* wrapper, const void* stand_in, char*, const char* name) {
  add_stand_in(stand_in, {wrapper, name, StandIn::Kind::Kernel});
}

WARPLINE_EXPORT void __cudaRegisterVar(const FatWrapper* wrapper, void* stand_in, char*, const char* name) {
  add_stand_in(stand_in, {wrapper, name, StandIn::Kind::Variable});
}

WARPLINE_EXPORT void __cudaRegisterManagedVar(const FatWrapper* wrapper, void** pointer, char*, const char* name) {
  add_stand_in(static_cast<void*>(pointer), {wrapper, name, StandIn::Kind::ManagedVariable});
}

WARPLINE_EXPORT char __cudaInitModule(const FatWrapper* wrapper) {
  return static_cast<char>(api_call([&] { module_of(wrapper); }) == cudaSuccess);
}

// The compiler keeps the result for good, so it is the stand-in, which outlasts a reset.
WARPLINE_EXPORT cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

}  // namespace warpline::cuda
