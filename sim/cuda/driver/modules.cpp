// Modules, libraries (which are the same here) and the linker.
#include "sim/cuda/client/modules.h"

#include <fstream>
#include <sstream>

#include "sim/cuda/driver/call.h"
#include "sim/cuda/opencl/binary.h"

using namespace warpline;
using namespace warpline::cuda;

// Its output is not machine code, but the one image that it was given, or several PTX texts as one.
struct CUlinkState_st {
  std::string ptxas_options;
  std::vector<std::string> inputs;
  std::string output;
};

namespace {

// As ptxas would be told the CUjit_options that change the code. The logs are left empty.
std::string ptxas_options_from(unsigned count, const int* options, void** values) {
  enum : u8 { kMaxRegisters, kThreads, kInfoLog = 3, kErrorLog = 5, kLevel = 7, kDebug = 11, kCacheMode = 14 };
  require(count == 0 || (options && values));
  std::string text;
  for (unsigned i = 0; i < count; ++i) {
    const auto number = static_cast<u32>(address_of(values[i]));
    if ((options[i] == kInfoLog || options[i] == kErrorLog) && values[i]) *static_cast<char*>(values[i]) = '\0';
    if (options[i] == kMaxRegisters && number) text += " -maxrregcount=" + std::to_string(number);
    if (options[i] == kThreads && number) text += " -maxntid=" + std::to_string(number);
    if (options[i] == kLevel && number < 3) text += " -O" + std::to_string(number);
    if (options[i] == kDebug && number) text += " -g";
    if (options[i] == kCacheMode && number) text += number == 1 ? " -dlcm=cg" : " -dlcm=ca";
  }
  return text;
}

bool is_ptx(std::string_view image) { return image.find('\0') == std::string_view::npos; }

std::string with_options(std::string_view image, const std::string& ptxas_options) {
  if (!is_ptx(image) || ptxas_options.empty()) return std::string(image);
  return std::string(kPtxasNote) + ptxas_options + " */" + std::string(image);
}

std::string contents_of(const char* path) {
  const std::ifstream file(&given(path), std::ios::binary);
  require(file.is_open(), cudaErrorFileNotFound);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

// A module has one heading, and one table of source files.
std::string without_heading(const std::string& ptx) {
  std::istringstream lines(ptx);
  std::string rest;
  for (std::string line; std::getline(lines, line); rest += '\n') {
    std::string first;
    std::istringstream(line) >> first;
    if (!std::set<std::string>{".version", ".target", ".address_size", ".file", ".loc"}.contains(first)) rest += line;
  }
  return rest;
}

Handles<CUlinkState_st>& links() {
  static auto* const all = new Handles<CUlinkState_st>;
  return *all;
}

void add_input(CUlinkState_st& link, int type, std::string_view bytes) {
  constexpr int kPtx = 1, kFatBinary = 2;
  if (type > kFatBinary) stop("cuLink was given an object or a library of machine code, which cannot be simulated");
  link.inputs.emplace_back(type == kPtx ? bytes.substr(0, bytes.find('\0')) : bytes);
}

}  // namespace

WARPLINE_DRIVER cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, const int* options,
                                   void** values) {
  return give(module, [&] {
    return load_module(with_options(image_at(image), ptxas_options_from(count, options, values)), true);
  });
}
WARPLINE_DRIVER cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}
WARPLINE_DRIVER cuModuleLoad(CUmodule* module, const char* path) {
  return give(module, [&] { return load_module(contents_of(path), true); });
}
WARPLINE_DRIVER cuModuleUnload(CUmodule module) {
  return driver_call([&] { unload_module(module); });
}
WARPLINE_DRIVER cuModuleGetFunction(CUfunction* kernel, CUmodule module, const char* name) {
  return give(kernel, [&] { return &find_kernel(context().modules.at(module), &given(name)); });
}
WARPLINE_DRIVER cuModuleGetGlobal_v2(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  return driver_call([&] {
    const Region& variable = find_symbol(context().modules.at(module), &given(name));
    set_if_wanted(address, variable.start);
    set_if_wanted(bytes, variable.bytes);
  });
}
WARPLINE_DRIVER cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return give(count, [&] { return kernel_names(context().modules.at(module)).size(); });
}
WARPLINE_DRIVER cuModuleEnumerateFunctions(CUfunction* kernels, unsigned count, CUmodule module) {
  return driver_call([&] {
    const std::vector<std::string> names = kernel_names(context().modules.at(module));
    for (size_t i = 0; i < count && i < names.size(); ++i) (&given(kernels))[i] = &find_kernel(*module, names[i]);
  });
}
WARPLINE_DRIVER cuModuleGetLoadingMode(int* mode) {
  constexpr int kLazy = 2;
  return give(mode, [] { return kLazy; });
}
WARPLINE_ALIAS(cuModuleLoadData, cuModuleLoadFatBinary)

WARPLINE_DRIVER cuLibraryLoadData(CUmodule* library, const void* image, const int* options, void** values,
                                  unsigned count) {
  return cuModuleLoadDataEx(library, image, count, options, values);
}
WARPLINE_DRIVER cuLibraryLoadFromFile(CUmodule* library, const char* path, const int* options, void** values,
                                      unsigned count) {
  return give(library, [&] {
    return load_module(with_options(contents_of(path), ptxas_options_from(count, options, values)), true);
  });
}
WARPLINE_DRIVER cuLibraryGetModule(CUmodule* module, CUmodule library) {
  return give(module, [&] { return &context().modules.at(library); });
}
WARPLINE_DRIVER cuKernelGetFunction(CUfunction* function, CUfunction kernel) {
  return give(function, [&] { return &context().kernels.at(kernel); });
}
WARPLINE_ALIAS(cuModuleUnload, cuLibraryUnload)
WARPLINE_ALIAS(cuModuleGetFunction, cuLibraryGetKernel)
WARPLINE_ALIAS(cuModuleGetGlobal_v2, cuLibraryGetGlobal)
WARPLINE_ALIAS(cuModuleGetGlobal_v2, cuLibraryGetManaged)
WARPLINE_ALIAS(cuModuleGetFunctionCount, cuLibraryGetKernelCount)
WARPLINE_ALIAS(cuModuleEnumerateFunctions, cuLibraryEnumerateKernels)

WARPLINE_DRIVER cuLinkCreate_v2(unsigned count, const int* options, void** values, CUlinkState_st** link) {
  return give(link, [&] { return links().add({ptxas_options_from(count, options, values)}); });
}
WARPLINE_DRIVER cuLinkAddData_v2(CUlinkState_st* link, int type, const char* bytes, size_t count) {
  return driver_call([&] { add_input(links().at(link), type, {&given(bytes), count}); });
}
WARPLINE_DRIVER cuLinkAddFile_v2(CUlinkState_st* link, int type, const char* path) {
  return driver_call([&] { add_input(links().at(link), type, contents_of(path)); });
}
WARPLINE_DRIVER cuLinkComplete(CUlinkState_st* handle, void** image, size_t* bytes) {
  return driver_call([&] {
    CUlinkState_st& link = links().at(handle);
    require(image && !link.inputs.empty());
    link.output = with_options(link.inputs[0], link.ptxas_options);
    for (size_t i = 1; i < link.inputs.size(); ++i) {
      if (!is_ptx(link.inputs[0]) || !is_ptx(link.inputs[i])) stop("cuLink can join only PTX, not machine code");
      link.output += '\n' + without_heading(link.inputs[i]);
    }
    *image = link.output.data();
    set_if_wanted(bytes, link.output.size() + 1);
  });
}
WARPLINE_DRIVER cuLinkDestroy(CUlinkState_st* link) {
  return driver_call([&] { links().remove(link); });
}
