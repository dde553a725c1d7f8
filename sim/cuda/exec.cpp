// `warpline exec`
#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <iostream>

#include "sim/cli/run_flags.h"
#include "sim/cuda/program.h"

namespace warpline::cli {

int exec_command(const Words& words) {
  Flags flags("exec [FLAGS] -- PROGRAM [ARGS]",
              "Runs a CUDA or OpenCL program on the simulator, or a script that starts some.\n"
              "The summary goes to standard error, and the exit status is the program's.");
  cuda::ProgramOptions program;
  RunFlags run;
  flags.operands("PROGRAM", program.command, 1);
  flags.add("marked", program.marked, "time and count only what lies between cudaProfilerStart and cudaProfilerStop");
  run.add_to(flags);
  if (!flags.parse(words)) return 0;

  cuda::check_program(program.command);
  Simulation simulation(run);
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
  if (program.marked && used_gpu && simulation.device().results().empty())
    std::cerr << "warpline: warning: no launch lay between cudaProfilerStart and cudaProfilerStop\n";
  const int report_status = simulation.finish(std::cerr);
  return status ? status : report_status;
}

}  // namespace warpline::cli
