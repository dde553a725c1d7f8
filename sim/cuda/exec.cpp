// `warpline exec`
#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <iostream>

#include "sim/cli/run_flags.h"
#include "sim/cuda/capture.h"
#include "sim/cuda/program.h"
#include "sim/explain/watcher.h"

namespace warpline::cli {

namespace {

constexpr u64 kCapturedByDefault = 100;

}  // namespace

int exec_command(const Words& words) {
  Flags flags("exec [FLAGS] -- PROGRAM [ARGS]",
              "Runs a CUDA or OpenCL program on the simulator, or a script that starts some.\n"
              "The summary goes to standard error, and the exit status is the program's.");
  cuda::ProgramOptions program;
  RunFlags run;
  flags.operands("PROGRAM", program.workload.command, 1);
  flags.add("marked", program.workload.is_marked,
            "time and count only what lies between cudaProfilerStart and cudaProfilerStop");
  std::string capture_folder;
  explain::Window::Range captured{0, kCapturedByDefault - 1};
  flags.add("kernel", "NAME", program.workload.kernel,
            "capture only this kernel, and --set load_cache and the like for it alone");
  flags.add("capture", "DIR", capture_folder,
            "write each launch as a workload, DIR/NUMBER_KERNEL.yaml, with the memory that it can reach");
  flags.add(
      "launches", "RANGE", [&](const std::string& text) { captured = explain::Window::parse_range(text); },
      "capture these, such as 3 or 10-19, counted from 0 among the chosen kernel's; the first 100 by default");
  run.add_to(flags);
  if (!flags.parse(words)) return 0;

  cuda::check_program(program.workload.command);
  take_workload_options(program.workload, run.overrides);
  Simulation simulation(run);
  std::optional<cuda::Capture> capture;
  u64 launches = 0, chosen = 0;
  if (!capture_folder.empty()) {
    capture.emplace(simulation.device(), capture_folder);
    program.before_launch = [&](const KernelHandle& kernel, std::span<const u8> parameters,
                                const LaunchOptions& options) {
      const bool is_wanted = cuda::is_wanted_kernel(program.workload.kernel, kernel.definition->name);
      if (is_wanted && captured.holds(chosen++)) capture->write(launches, kernel, parameters, options);
      ++launches;
    };
  }
  cuda::ProgramResult result;
  simulation.watch(std::cerr, [&] { result = cuda::run_program(simulation.device(), program); });
  const auto [status, has_faulted, used_gpu] = result;
  if (const int signal = status - 128; signal > 0 && signal < SIGRTMIN) {
    std::cerr << fmt::format("warpline: the program ended with status {} ({})\n", status, strsignal(signal));
  }
  if (has_faulted) {
    simulation.abandon(std::cerr, "A kernel faulted.");
    return status ? status : 1;
  }
  if (!used_gpu) std::cerr << "warpline: warning: the program did not use the simulated GPU\n";
  if (program.workload.is_marked && used_gpu && simulation.device().results().empty())
    std::cerr << "warpline: warning: no launch lay between cudaProfilerStart and cudaProfilerStop\n";
  if (capture && !run.quiet)
    std::cerr << fmt::format("Captured {} of {} launches in {}.\n", capture->count(), launches, capture_folder);
  if (capture && capture->count() == 0) std::cerr << "warpline: warning: no launch was captured\n";
  if (used_gpu && !run.quiet) std::cerr << "Events give simulated time. The host's own clocks time the simulator.\n";
  const int report_status = simulation.finish(std::cerr);
  return status ? status : report_status;
}

}  // namespace warpline::cli
