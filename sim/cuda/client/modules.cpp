#include "sim/cuda/client/modules.h"

#include <elf.h>

#include "sim/cuda/binary/fat_binary.h"
#include "sim/cuda/client/memory.h"
#include "sim/cuda/client/streams.h"

namespace warpline::cuda {
namespace {

template <class Record>
Record record_from(const char* start) {
  return value_in<Record>({start, sizeof(Record)});
}

}  // namespace

std::string_view image_at(const void* start) {
  const char* bytes = &given(static_cast<const char*>(start));
  const auto starts_with = [&](std::string_view magic) { return std::strncmp(bytes, magic.data(), magic.size()) == 0; };
  if (starts_with(bytes_of_value(FatWrapper{}.magic))) {
    const auto wrapper = record_from<FatWrapper>(bytes);
    if (wrapper.version != 1) stop("relocatable device code has no PTX to simulate; rebuild without -rdc=true or -dc");
    return image_at(wrapper.fat_binary);
  }
  if (starts_with(bytes_of_value(FatHeader{}.magic))) {
    const auto header = record_from<FatHeader>(bytes);
    return {bytes, header.header_bytes + header.payload_bytes};
  }
  if (!starts_with(ELFMAG)) return bytes;
  // A cubin ends with its two tables.
  const auto header = record_from<Elf64_Ehdr>(bytes);
  return {bytes, std::max(header.e_shoff + u64{header.e_shnum} * header.e_shentsize,
                          header.e_phoff + u64{header.e_phnum} * header.e_phentsize)};
}

CUmod_st* load_module(std::string_view image, bool may_fail) {
  return context().modules.add({ask(request::LoadModule{may_fail}, image).head.value});
}

void unload_module(CUmod_st* module) {
  if (!context().modules.at(module).kernels.empty() || !module->symbols.empty()) await_all();
  for (const auto& [name, kernel] : context().modules.at(module).kernels) context().kernels.remove(kernel);
  for (const auto& [name, address] : module->symbols) unmap(context().regions.extract(address).mapped());
  ask(request::UnloadModule{module->handle});
  context().modules.remove(module);
}

std::vector<std::string> kernel_names(const CUmod_st& module) {
  return texts_in(ask(request::ListKernels{module.handle}).data);
}

CUfunc_st& find_kernel(CUmod_st& module, const std::string& name) {
  if (!module.kernels.contains(name)) {
    const Message<Reply> reply = ask(request::FindKernel{module.handle}, name);
    module.kernels[name] = context().kernels.add({reply.head.value, name, &module, values_in<Parameter>(reply.data)});
  }
  return *module.kernels[name];
}

const Region& find_symbol(CUmod_st& module, const std::string& name) {
  if (!module.symbols.contains(name)) {
    const auto [address, bytes, is_managed] = value_in<SymbolFacts>(ask(request::FindSymbol{module.handle}, name).data);
    if (is_managed) map_shared(address, address, bytes);
    context().regions[address] = {is_managed ? Region::Kind::Managed : Region::Kind::Device, address, bytes};
    module.symbols[name] = address;
  }
  return context().regions[module.symbols[name]];
}

}  // namespace warpline::cuda
