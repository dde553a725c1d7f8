#include "sim/cuda/capture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "isa/exec/global_memory.h"
#include "sim/io/files.h"
#include "sim/io/warning.h"

namespace warpline::cuda {
namespace {

namespace fs = std::filesystem;

// "cudaMalloc #3" gives "cudaMalloc_3".
std::string plain_name(const std::string& text) {
  constexpr size_t kLongest = 60;
  std::string name;
  for (const unsigned char letter : text.substr(0, kLongest)) {
    if (std::isalnum(letter) || !name.ends_with('_')) name += std::isalnum(letter) ? static_cast<char>(letter) : '_';
  }
  return name;
}

u64 word_at(std::span<const u8> bytes, size_t at) {
  u64 word = 0;
  std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
  return word;
}

std::string list_of(isa::Dim3 shape) { return fmt::format("[{}, {}, {}]", shape.x, shape.y, shape.z); }

// The memory that a launch can reach: its module's variables, and whatever its arguments or those point to, and so on.
class Reach {
 public:
  struct Buffer {
    std::string name;
    u64 bytes;
    const isa::Variable* variable = nullptr;
    std::string symbol;
  };

  Reach(Device& device, const ModuleHandle& module, std::span<const u8> parameters) : device_(device) {
    using Storage = isa::Variable::Storage;
    for (const auto& [symbol, variable] : module->variables) {
      if (variable.is_extern || !variable.bytes) continue;
      if (variable.storage != Storage::Global && variable.storage != Storage::Constant) continue;
      add(device.find_symbol(module, symbol).address,
          {plain_name(isa::demangle(symbol)), variable.bytes, &variable, symbol});
    }
    follow(parameters, 1);
    while (!unread_.empty()) {
      const u64 address = unread_.back();
      unread_.pop_back();
      follow(device.view(address, buffers[address].bytes), sizeof(u64));
    }
  }

  std::map<u64, Buffer> buffers;  // by address

 private:
  void add(u64 address, Buffer buffer) {
    while (!names_.insert(buffer.name).second) buffer.name += '_';
    buffers[address] = std::move(buffer);
    unread_.push_back(address);
  }

  void follow(std::span<const u8> bytes, size_t step) {
    for (size_t at = 0; at + sizeof(u64) <= bytes.size(); at += step) {
      const u64 word = word_at(bytes, at);
      if (word - isa::GlobalMemory::kFirstAddress >= isa::GlobalMemory::kAddressBytes) continue;
      const std::optional<DeviceRange> target = device_.find_allocation(word);
      if (!target || !target->bytes || buffers.contains(target->address)) continue;
      add(target->address, {plain_name(device_.name_of_allocation(word)), target->bytes});
    }
  }

  Device& device_;
  std::set<std::string> names_;
  std::vector<u64> unread_;
};

std::string argument_text(const isa::Variable& parameter, std::span<const u8> bytes, const Reach& reach) {
  if (parameter.is_array || bytes.size() > sizeof(u64)) return fmt::format("{{u8: [{}]}}", fmt::join(bytes, ", "));
  const u64 word = word_at(bytes, 0);
  if (const auto found = reach.buffers.find(word); found != reach.buffers.end()) return '"' + found->second.name + '"';
  return fmt::format("{{u{}: {:#x}}}", 8 * bytes.size(), word);
}

// A __local argument has its offset in dynamic shared memory, but a workload gives its size.
std::string launch_text(const KernelHandle& kernel, std::span<const u8> parameters, const LaunchOptions& options,
                        const Reach& reach) {
  const std::vector<isa::Variable>& all = kernel.definition->parameters;
  std::vector<std::string> arguments(all.size());
  u64 shared_bytes = options.shared_bytes;
  for (size_t i = all.size(); i-- > 0;) {
    const std::span<const u8> bytes = parameters.subspan(all[i].address, all[i].bytes);
    if (all[i].points_to_shared) {
      arguments[i] = fmt::format("{{local: {}}}", shared_bytes - word_at(bytes, 0));
      shared_bytes = word_at(bytes, 0);
    } else {
      arguments[i] = argument_text(all[i], bytes, reach);
    }
  }
  return fmt::format("  - kernel: \"{}\"\n    grid: {}\n    block: {}\n{}    shared_bytes: {}\n    args: [{}]\n",
                     kernel.definition->name, list_of(options.grid), list_of(options.block),
                     options.cluster ? "    cluster: " + list_of(*options.cluster) + '\n' : "", shared_bytes,
                     fmt::join(arguments, ", "));
}

std::string options_text(const isa::CompileOptions& built, const LaunchOptions& options) {
  std::string text;
  if (built.max_registers) text += fmt::format("max_registers: {}\n", built.max_registers);
  if (built.load_cache != isa::LoadCache::Default)
    text += built.load_cache == isa::LoadCache::Cg || built.load_cache == isa::LoadCache::Cv ? "load_cache: cg\n"
                                                                                             : "load_cache: ca\n";
  if (options.shared_carveout_kib) text += fmt::format("shared_carveout_kib: {}\n", *options.shared_carveout_kib);
  return text;
}

// Null if there is nothing.
const char* what_no_workload_has(const isa::Program& program, const LaunchOptions& options) {
  if (std::ranges::count(program.code, isa::Kind::Texture, &isa::Instruction::kind)) return "it reads textures";
  for (const auto [source, number] : program.constants.all()) {
    if (source == isa::Constant::Source::Environment && options.environment[number])
      return "it is cooperative, or uses OpenCL's global offset or get_work_dim";
  }
  return nullptr;
}

bool loads_from_global_memory(const isa::Program& program) {
  return std::ranges::any_of(program.code, [](const isa::Instruction& in) {
    return in.kind == isa::Kind::Load && (in.space == isa::Space::Global || in.space == isa::Space::Generic);
  });
}

}  // namespace

Capture::Capture(Device& device, fs::path folder) : device_(device), folder_(std::move(folder)) {
  make_folder(folder_);
}

std::string Capture::source_of(const ModuleHandle& module) {
  const auto [entry, is_new] = sources_.try_emplace(module, fmt::format("module_{}.ptx", sources_.size()));
  if (is_new) write_file(folder_ / entry->second, module->text);
  return entry->second;
}

std::optional<fs::path> Capture::write(u64 number, const KernelHandle& kernel, std::span<const u8> parameters,
                                       const LaunchOptions& options) {
  const std::string full_name = isa::demangle(kernel.definition->name);
  if (const char* why = what_no_workload_has(*device_.compile(kernel, options), options)) {
    warn_once(fmt::format("{} is not captured: {}", quote(full_name), why));
    return std::nullopt;
  }
  const std::string stem = fmt::format("{:04}_{}", number, plain_name(short_kernel_name(kernel.definition->name)));
  const Reach reach(device_, kernel.module, parameters);
  std::string text =
      "source: " + source_of(kernel.module) + '\n' + options_text(device_.compile_options(kernel, options), options);
  text += reach.buffers.empty() ? "" : "buffers:\n";
  for (const auto& [address, buffer] : reach.buffers) {
    const std::span<const u8> bytes = device_.view(address, buffer.bytes);
    text += fmt::format("  \"{}\": {{type: u8, count: {}", buffer.name, buffer.bytes);
    if (buffer.variable) text += fmt::format(", symbol: \"{}\"", buffer.symbol);
    if (!buffer.variable || buffer.variable->storage == isa::Variable::Storage::Global)
      text += fmt::format(", address: {:#x}", address);
    if (std::ranges::all_of(bytes, [](u8 byte) { return byte == 0; })) {
      text += ", fill: 0}\n";
      continue;
    }
    make_folder(folder_ / stem);
    write_file(folder_ / stem / (buffer.name + ".bin"), {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    text += fmt::format(", file: {}/{}.bin, format: raw}}\n", stem, buffer.name);
  }
  fs::path file = folder_ / (stem + ".yaml");
  write_file(file, text + "launches:\n" + launch_text(kernel, parameters, options, reach));
  ++count_;
  return file;
}

std::vector<CapturedKernel> capture_longest_launches(const Workload& program, const GpuDescription& gpu, u64 skip,
                                                     const fs::path& folder) {
  struct Tally {
    u64 launches = 0, instructions = 0, longest = 0, longest_instructions = 0;
    std::optional<fs::path> file;
  };
  std::map<std::string, Tally> kernels;
  {
    Device device(gpu, {.functional = true});
    run_program_quietly(device, {program}, folder / "output.txt");
    for (u64 number = skip; number < device.results().size(); ++number) {
      const LaunchResult& launch = device.results()[number];
      if (!is_wanted_kernel(program.kernel, launch.kernel) || !loads_from_global_memory(*launch.program)) continue;
      Tally& tally = kernels[launch.kernel];
      const u64 instructions = launch.counter("core.ptx_warp_instructions");
      ++tally.launches;
      tally.instructions += instructions;
      if (instructions <= tally.longest_instructions) continue;
      tally.longest = number;
      tally.longest_instructions = instructions;
    }
  }
  Device device(gpu, {.functional = true});
  Capture capture(device, folder);
  u64 number = 0;
  const auto before_launch = [&](const KernelHandle& kernel, std::span<const u8> parameters,
                                 const LaunchOptions& options) {
    const auto found = kernels.find(kernel.definition->name);
    if (found != kernels.end() && found->second.longest == number)
      found->second.file = capture.write(number, kernel, parameters, options);
    ++number;
  };
  if (!kernels.empty())
    run_program_quietly(device, {.workload = program, .before_launch = before_launch}, folder / "output.txt");

  std::multimap<u64, CapturedKernel, std::greater<>> by_instructions;
  for (const auto& [name, tally] : kernels) {
    if (tally.file)
      by_instructions.emplace(tally.instructions,
                              CapturedKernel{load_workload(*tally.file), tally.longest, tally.launches});
  }
  std::vector<CapturedKernel> captured;
  for (auto& [instructions, kernel] : by_instructions) captured.push_back(std::move(kernel));
  return captured;
}

}  // namespace warpline::cuda
