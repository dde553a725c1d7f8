// A simulated GPU as its host sees it. Bad arguments throw InputError; a kernel that goes wrong throws Fault.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "isa/base/errors.h"
#include "isa/compile.h"
#include "isa/exec/texture.h"
#include "sim/gpu_description.h"
#include "sim/named_counts.h"

namespace warpline {

class Workers;

namespace arch {
class Observer;
struct MemoryChannel;
namespace graphics {
struct Pass;
}  // namespace graphics
}  // namespace arch

using DeviceAddress = u64;
using ModuleHandle = std::shared_ptr<const isa::Module>;

struct DeviceRange {
  DeviceAddress address = 0;
  u64 bytes = 0;
};

struct KernelHandle {
  ModuleHandle module;
  const isa::FunctionDefinition* definition = nullptr;  // has the parameters' offsets and sizes
};

// By its own name, or by its name in C++ if that is unambiguous.
KernelHandle find_kernel(const ModuleHandle& module, std::string_view name);

// As in C++, without its parameters. A long one also loses its template's arguments, and then its namespaces.
std::string short_kernel_name(const std::string& symbol);

// How a module in a program's binary was built. Its kernels have their registers whatever block they are launched with.
struct BinaryOptions {
  isa::CompileOptions compiler;  // the device fills in `target`, `known_registers` and `stack_bytes`
  // As ptxas -maxntid and -minnctapersm: for kernels without the directive, or for all.
  u32 max_threads = 0, min_blocks_per_core = 0;
  bool overrides_directives = false;
  std::map<std::string, u32> registers;  // by kernel: what ptxas gave it for this GPU, if the binary says
};

// A launch that the GPU would not start.
class LaunchRefused : public InputError {
 public:
  enum class Cause : u8 { Shape, KernelBounds, Resources, StaticSharedMemory, Cluster };

  LaunchRefused(Cause cause, const std::string& message) : InputError(message), cause(cause) {}

  Cause cause;
};

struct Progress {
  u64 launch = 0;  // counted from 0
  std::string_view kernel;
  u64 blocks_done = 0, blocks = 0;
};

struct DeviceOptions {
  bool functional = false;                      // values only, for every launch
  u64 skip = 0;                                 // ... or for this many first ones
  u64 max_cycles = 0;                           // for one launch; 0: no limit
  u32 threads = 0;                              // of the host; 0: as many as pay
  std::function<void(std::string_view)> print;  // takes a kernel's printf; standard output by default
  std::function<void(const Progress&)> progress;
  bool allow_stray_loads = false;  // a global load from outside every buffer gives zeros and a warning, not a fault
  bool reverse_order = false;      // steps the clusters last to first, which changes no result
  // Stands in for each DRAM channel: see arch/memory/external_memory.h.
  std::function<std::shared_ptr<void>(arch::MemoryChannel&)> memory;
  bool sample = false;  // times some launches and waves, and estimates the rest: see docs/sampling.md
};

struct MemoryOptions {
  bool coherent = false;      // kept out of incoherent caches
  bool data_share = false;    // in the global data share
  bool own_pages = false;     // as `share_with_host` needs; only when allocating
  DeviceAddress address = 0;  // where it must lie, if not 0; likewise
  bool on_host = false;       // across the bus, where the host may write it during a launch; likewise
};

struct LaunchOptions {
  isa::Dim3 grid, block;
  u32 shared_bytes = 0;   // dynamic
  u32 max_registers = 0;  // as ptxas -maxrregcount; 0: the binary's, or as many as the GPU and the block's size allow
  isa::LoadCache load_cache = isa::LoadCache::Default;  // as -dlcm; it replaces the binary's
  std::optional<u32> shared_carveout_kib;
  bool functional = false;
  bool cache_actions = true;          // whether the GPU's write-backs and invalidations happen before this launch
  std::optional<isa::Dim3> cluster;   // in blocks; by default the kernel's .reqnctapercluster, if it has one
  u32 stack_bytes = 0;                // for each thread of a kernel that recurses; it has 16 KiB at least
  std::array<u32, 32> environment{};  // %envreg0 to %envreg31
  u32 stream = 0;                     // for reports
  int priority = 0;                   // a lower number's blocks go first
  bool is_counted = true;             // if not, it is functional and leaves no result
  std::function<void(std::string_view)> print;       // in place of the device's
  std::shared_ptr<const arch::graphics::Pass> pass;  // whose kernel this is: see sim/graphics/pass_spec.h
};

struct Occupancy {
  u32 blocks_per_core = 0;  // 0: the block does not fit
  u32 warps_per_core = 0;
  u32 shared_carveout_bytes = 0;
  std::string limiter;
};

// Of a launch that was not timed in full. A margin is half the width of a 90% confidence interval.
struct Estimate {
  u64 timed_blocks = 0;
  u64 cycles_margin = 0;
  NamedCounts counter_margins;  // those that are not 0
};

struct LaunchResult {
  std::string kernel;  // as in the PTX
  std::string name;    // as in C++, without parameters
  isa::Dim3 grid, block;
  bool functional =
      false;  // if so, there are no cycles or occupancy, and core.ptx_warp_instructions is the only counter
  u64 cycles = 0, kernel_cycles = 0;
  u64 start_cycle = 0;  // of its first blocks, on the device's clock
  u32 stream = 0;
  u32 registers_per_thread = 0;
  u32 shared_bytes = 0;  // for each block, static and dynamic
  Occupancy occupancy;
  NamedCounts counters;  // by their names in docs/counters.md
  bool is_pass = false;
  std::shared_ptr<const isa::Program> program;  // the code that ran
  std::optional<Estimate> estimate;             // if its cycles and counters are estimates

  // 0 for a counter that this launch lacks.
  u64 counter(std::string_view name) const { return counters[name]; }
};

struct EndedLaunch {
  u64 tag = 0;
  u64 start = 0;  // the cycle at which it left the queue
  std::optional<Fault> fault;
};

// A copy or a set that took time.
struct Transfer {
  enum class Kind : u8 { ToDevice, ToHost, Within, Fill };
  Kind kind = Kind::Within;
  u64 bytes = 0;
  u32 stream = 0;
  u64 start_cycle = 0, cycles = 0;
};

// Hears what the host does to a device's memory.
class MemoryWatcher {
 public:
  virtual ~MemoryWatcher() = default;

  virtual void allocated(DeviceRange range) = 0;
  virtual void host_filled(DeviceRange range) = 0;
  // Before it had waited for the work that then wrote there.
  virtual void host_read_early(const std::string& buffer, u64 offset) = 0;
};

// Memory and caches persist from launch to launch. One thread at a time may use devices.
class Device {
 public:
  explicit Device(GpuDescription gpu, DeviceOptions options = {});
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const GpuDescription& gpu() const;
  const DeviceOptions& options() const;
  // The host's threads, for work between launches.
  Workers& workers();

  // Zeroed, at a multiple of 512 bytes. Faults and reports call it by `name`.
  DeviceAddress allocate(u64 bytes, std::string name = "", MemoryOptions options = {});
  void free(DeviceAddress address);
  u64 free_bytes() const;
  // The allocation that holds `address`.
  std::optional<DeviceRange> find_allocation(DeviceAddress address) const;
  // As it was given to `allocate`, for the allocation that holds `address`.
  std::string name_of_allocation(DeviceAddress address) const;
  // The allocation at `address` is zeroed, and from now on lies in this file, at the offset of its address.
  void share_with_host(DeviceAddress address, int file);
  // Changes how the allocation that holds `address` is cached.
  void set_memory_options(DeviceAddress address, MemoryOptions options);

  // Copies take no simulated time. They see the caches' dirty lines, and leave no stale ones. With
  // l2.caches_transfers their bytes then stay in the L2.
  void copy_to_device(DeviceAddress to, const void* from, u64 bytes);
  void copy_from_device(void* to, DeviceAddress from, u64 bytes);
  void copy_on_device(DeviceAddress to, DeviceAddress from, u64 bytes);
  void fill(DeviceAddress to, u8 value, u64 bytes);
  // The same without a copy: the bytes themselves, which stay where they are until they are freed, but are current
  // only until the next launch.
  std::span<const u8> view(DeviceAddress address, u64 bytes);
  std::span<u8> edit(DeviceAddress address, u64 bytes);  // they leave the L2, so a kernel finds them cold
  // Leaves these bytes in the L2 as a copy would have, after `view` or `edit` stood in for one.
  void pass_through_l2(DeviceAddress address, u64 bytes);
  // What a miss in the L2 fetches at least, from the next launch on. It is rounded to a size that the GPU has.
  u32 l2_fetch_bytes() const;
  void set_l2_fetch_bytes(u64 bytes);

  // Parses PTX, and places and initialises its .global and .const variables. `name` is for messages.
  // `addresses` say where some .global variables must lie.
  ModuleHandle load_module(std::string name, std::string ptx, std::optional<BinaryOptions> binary = {},
                           const std::map<std::string, DeviceAddress>& addresses = {});
  // Frees its variables.
  void unload_module(const ModuleHandle& module);
  // Where a .global or .const variable lies, for the copies above.
  DeviceRange find_symbol(const ModuleHandle& module, std::string_view name) const;

  // Returns the handle that a kernel takes. The texels stay where they are: in linear memory, or rows `pitch` apart.
  u64 create_texture(const isa::Texture& texture);
  // As above, but the rows (`pitch` apart, or packed if that is 0) are copied into the GPU's layout for images.
  u64 create_image(const isa::Texture& texture);
  // Copies an image's rows again.
  void update_image(u64 handle, DeviceAddress first_row, u32 pitch = 0);
  // The handle of a tiled image that passes draw to, in an allocation of `tiled_bytes()`. Throws InputError if the GPU
  // cannot draw. The first one empties the caches, so no launch may be running.
  u64 create_target(const isa::Texture& image);
  // Before the host reads or writes a target, if the last pass's barrier has left that out.
  void flush_targets();
  void destroy_texture(u64 handle);
  // Makes the module's `.texref` or `.samplerref` of this name, if it has one, stand for a texture.
  void bind_texture(const ModuleHandle& module, std::string_view name, u64 handle);

  // What the launch and its module come to.
  isa::CompileOptions compile_options(const KernelHandle& kernel, const LaunchOptions& options);
  // The code that `launch` would run. Kept, like everything compiled, for later launches.
  std::shared_ptr<const isa::Program> compile(const KernelHandle& kernel, const LaunchOptions& options);
  Occupancy occupancy(const KernelHandle& kernel, const LaunchOptions& options);
  // For each thread. For a functional launch it is 0, unless the binary says.
  u32 registers_of(const KernelHandle& kernel, const LaunchOptions& options);
  // The most threads that a block of this kernel can have, for its registers and its bounds.
  u32 largest_block(const KernelHandle& kernel, LaunchOptions options);
  // Throws LaunchRefused if the launch does not fit the kernel or the GPU. `launch` checks this too.
  void check_launch(const KernelHandle& kernel, const LaunchOptions& options);
  // Runs to the kernel's end. `parameters` are laid out as `kernel.definition->parameters` says.
  LaunchResult launch(const KernelHandle& kernel, std::span<const u8> parameters, const LaunchOptions& options);
  // The same in steps, so that launches can overlap: each waits out the launch overhead, and then shares the cores with
  // those that are running. A functional launch waits until none is, and takes no time.
  void start_launch(u64 tag, const KernelHandle& kernel, std::span<const u8> parameters, const LaunchOptions& options);
  // Returns at `cycle`, or when a launch has ended. If the host `has_more_work`, a kernel that spins is not yet hung.
  std::optional<EndedLaunch> run_until(u64 cycle, bool has_more_work = false);
  // It ends now and leaves no result. Any that shares the cores with it faults.
  void abandon_launch(u64 tag);
  // Cycles since the device was made.
  u64 now() const;

  void record(const Transfer& transfer);
  const std::vector<Transfer>& transfers() const;
  // Every launch so far, in the order in which they ended.
  const std::vector<LaunchResult>& results() const;

  // Watches timed launches from now on, and must outlive them. A device that samples takes none.
  // Unless it `follows_overlap` (see arch/gpu.h), they then run one at a time.
  void add_observer(arch::Observer& observer, bool follows_overlap = false);
  // From now on freed addresses are not given out again while there are others, so that a use after free faults.
  void watch_memory(MemoryWatcher& watcher);
  MemoryWatcher* memory_watcher() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpline
