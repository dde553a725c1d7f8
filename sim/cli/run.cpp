#include <iostream>

#include "sim/cli/run_flags.h"
#include "sim/workload/runner.h"

namespace warpline::cli {

int run_command(const Words& words) {
  Flags flags("run WORKLOAD.yaml [FLAGS]", "Simulates a workload's launches, in order, and summarises each.");
  Words files;
  std::string dump_folder;
  RunFlags run;
  flags.operands("WORKLOAD.yaml", files, 1, 1);
  flags.add("dump-dir", "DIR", dump_folder,
            "after the last launch, write each buffer to DIR/NAME.bin, and each target to NAME.png too");
  run.add_to(flags);
  if (!flags.parse(words)) return 0;

  const Workload workload = load_workload(files[0]);
  if (!dump_folder.empty()) {
    make_folder(dump_folder);
    for (const BufferSpec& buffer : workload.buffers) {
      check_output_path(dump_path(dump_folder, buffer));
      if (buffer.target) check_output_path(picture_path(dump_folder, buffer));
    }
  }
  auto simulation = std::make_unique<Simulation>(run, &workload);
  WorkloadRunner runner(simulation->device(), workload);
  simulation->watch(std::cout, [&] { runner.run(); });

  std::list<OutputFile> dumps;
  if (!dump_folder.empty()) dumps = runner.dump(dump_folder);
  const int status = simulation->finish(std::cout);
  for (OutputFile& dump : dumps) dump.commit();
#ifndef WARPLINE_SANITIZED
  // The process ends here, and taking thousands of SystemC modules apart costs more than a small kernel does.
  [[maybe_unused]] static Simulation* volatile left_to_the_system = simulation.release();
#endif
  return status;
}

}  // namespace warpline::cli
