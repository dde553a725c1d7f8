// `warpline exec`
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <iostream>

#include "isa/base/errors.h"
#include "sim/cli/run_flags.h"
#include "sim/cuda/executable.h"
#include "sim/cuda/server.h"
#include "sim/io/process.h"

namespace warpline::cli {
namespace {

void prepend_to_variable(const char* name, const std::string& first) {
  const char* rest = std::getenv(name);
  setenv(name, (rest && *rest ? first + ':' + rest : first).c_str(), 1);
}

std::filesystem::path locate_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  if (const auto found = find_program({name})) return *found;
  throw InputError(fmt::format("{} is not on PATH{}", quote(name),
                               std::filesystem::exists(name) ? "; did you mean " + quote("./" + name) + "?" : ""));
}

}  // namespace

int exec_command(const Words& words) {
  Flags flags("exec [FLAGS] -- PROGRAM [ARGS]",
              "Runs a CUDA program, built by 'nvcc -cudart shared' or 'warpline cc', on the simulator.\n"
              "The summary goes to standard error, and the exit status is the program's.");
  Words command;
  RunFlags run;
  flags.operands("PROGRAM", command, 1);
  run.add_to(flags);
  if (!flags.parse(words)) return 0;

  const std::filesystem::path program = locate_program(command[0]);
  // The program may read any file that its command line names.
  for (const std::string& word : command) protect_input(word.substr(word.starts_with('-') ? word.find('=') + 1 : 0));
  protect_input("/dev/stdin");
  const std::optional<std::string> preloaded = cuda::check_executable(program);
  // The loader cannot be given a path that holds a space or a colon.
  const TemporaryFolder scratch;
  const std::filesystem::path libraries = scratch.path() / "lib";
  std::filesystem::create_directory_symlink(cuda::runtime_folder(), libraries);
  prepend_to_variable("LD_LIBRARY_PATH", libraries);
  if (preloaded) prepend_to_variable("LD_PRELOAD", libraries / *preloaded);

  std::string printed;
  run.print = [&](std::string_view text) { printed += text; };
  Simulation simulation(run);
  cuda::Session session{simulation.device(), printed, program.filename()};
  cuda::Server server(session);
  const int status = server.run(command);

  if (session.error) std::rethrow_exception(session.error);
  if (const int signal = status - 128; signal > 0 && signal < SIGRTMIN) {
    std::cerr << fmt::format("warpline: the program ended with status {} ({})\n", status, strsignal(signal));
  }
  if (session.has_faulted) return status ? status : 1;
  if (!server.was_reached()) std::cerr << "warpline: warning: the program did not use the simulated GPU\n";
  const int report_status = simulation.finish(std::cerr);
  return status ? status : report_status;
}

}  // namespace warpline::cli
