#include "sim/cuda/program.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "sim/cuda/loader/names.h"
#include "sim/cuda/server/executable.h"
#include "sim/cuda/server/server.h"
#include "sim/io/files.h"
#include "sim/io/process.h"

namespace warpline::cuda {
namespace {

namespace fs = std::filesystem;

// Changes to our environment, which the program inherits. They end with this object.
class Environment {
 public:
  Environment() = default;
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  ~Environment() {
    for (const auto& [name, value] : before_) value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  void set(const char* name, const std::string& value) {
    const char* old = std::getenv(name);
    before_.emplace(name, old ? std::optional<std::string>(old) : std::nullopt);
    setenv(name, value.c_str(), 1);
  }
  void prepend(const char* name, const std::string& first, char separator) {
    const char* rest = std::getenv(name);
    set(name, rest && *rest ? first + separator + rest : first);
  }

 private:
  std::map<std::string, std::optional<std::string>> before_;
};

// Each of these would otherwise hand over machine code alone, look for NVIDIA's driver, or keep our binaries.
void prepare_python_clients(Environment& environment, const fs::path& libraries) {
  environment.set("CUPY_COMPILE_WITH_PTX", "1");
  environment.prepend("PYCUDA_DEFAULT_NVCC_FLAGS", "-lineinfo", ' ');
  environment.set("PYOPENCL_NO_CACHE", "1");
  environment.set("TRITON_DISABLE_LINE_INFO", "0");
  environment.set("TRITON_LIBCUDA_PATH", libraries);
  environment.set("NUMBA_CUDA_DRIVER", libraries / "libcuda.so.1");
}

fs::path locate_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  if (const auto found = find_program({name})) return *found;
  throw InputError(fmt::format("{} is not on PATH{}", quote(name),
                               fs::exists(name) ? "; did you mean " + quote("./" + name) + "?" : ""));
}

}  // namespace

fs::path check_program(const std::vector<std::string>& command) {
  fs::path program = locate_program(command.at(0));
  for (const std::string& word : command) protect_input(word.substr(word.starts_with('-') ? word.find('=') + 1 : 0));
  protect_input("/dev/stdin");
  check_executable(program);
  return program;
}

ProgramResult run_program(Device& device, const ProgramOptions& options) {
  Session session(device, options, check_program(options.workload.command).filename());
  Server server(session);
  // The loader cannot be given a path that holds a space or a colon.
  const TemporaryFolder scratch;
  const fs::path libraries = scratch.path() / "lib";
  fs::create_directory_symlink(runtime_folder(), libraries);
  write_file(scratch.path() / "warpline.icd", (libraries / "libwarpline_opencl.so").string() + '\n');

  const pid_t program = [&] {
    Environment environment;
    environment.set(kSocketVariable, server.name());
    environment.set(kSharedFileVariable, fmt::format("/proc/{}/fd/{}", getpid(), int{session.shared_file}));
    if (device.memory_watcher()) environment.set(kCheckVariable, "1");
    environment.set(kLibrariesVariable, libraries);
    environment.prepend("LD_LIBRARY_PATH", libraries, ':');
    environment.prepend("LD_AUDIT", libraries / "libwarpline_loader.so", ':');
    environment.set("OCL_ICD_VENDORS", scratch.path().string() + '/');
    prepare_python_clients(environment, libraries);
    return start_process(options.workload.command, options.output, options.errors);
  }();
  const int status = server.serve(program);
  if (session.error) std::rethrow_exception(session.error);
  return {status, session.has_faulted, server.was_reached()};
}

void run_program_quietly(Device& device, ProgramOptions options, const fs::path& log) {
  constexpr size_t kLastBytes = 2000;
  options.output = options.errors = log;
  const ProgramResult result = run_program(device, options);
  if (result.has_faulted) throw Fault("a kernel of the program faulted");
  if (result.status == 0) return;
  std::ostringstream said;
  said << std::ifstream(log).rdbuf();
  const std::string text = said.str();
  throw Fault(fmt::format("the program ended with status {}{}{}", result.status, text.empty() ? "" : ", after:\n",
                          text.substr(text.size() - std::min(text.size(), kLastBytes))));
}

bool is_wanted_kernel(const std::string& wanted, const std::string& kernel) {
  return wanted.empty() || wanted == kernel || isa::is_source_name_of(wanted, kernel);
}

}  // namespace warpline::cuda
