#include "sim/cli/commands.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "isa/base/errors.h"
#include "isa/exec/launch.h"
#include "sim/io/files.h"
#include "sim/io/interrupt.h"
#include "sim/version.h"

namespace warpline::cli {
namespace {

constexpr int kFaulted = 1, kBadInput = 2;

struct Command {
  std::string_view name;
  int (*run)(const Words&);
  std::string_view summary;
};

constexpr Command kCommands[]{
    {"run", run_command, "simulate a workload"},
    {"compare", compare_command, "set variants side by side: by default the L1 on and bypassed"},
    {"gpus", gpus_command, "list the GPU presets, or describe one GPU"},
    {"lower", lower_command, "print the machine code that a workload's kernels become"},
    {"sweep", sweep_command, "run workloads over many GPUs and settings"},
    {"exec", exec_command, "run a CUDA program on the simulator"},
    {"cc", cc_command, "build a CUDA program with clang, where there is no toolkit"},
    {"reference", reference_command, "list every setting or counter"},
};

void print_commands(std::ostream& out) {
  out << "Warpline simulates a GPU's cores and memory system, cycle by cycle.\n\nusage: warpline COMMAND ...\n\n";
  for (const Command& command : kCommands) out << fmt::format("  {:<11}{}\n", command.name, command.summary);
  out << "\n'warpline COMMAND --help' describes a command, and 'warpline --version' gives the version.\n";
}

int run_named_command(const Words& words) {
  if (words.empty()) {
    print_commands(std::cerr);
    return kBadInput;
  }
  const std::string name = lower_case(words[0]);
  if (name == "--version") {
    std::cout << "warpline " << version() << '\n';
    return 0;
  }
  if (name == "--help" || name == "-h" || name == "help") {
    if (words.size() > 1) return run_named_command({words[1], "--help"});
    print_commands(std::cout);
    return 0;
  }
  Words names;
  for (const Command& command : kCommands) {
    if (command.name == name) return command.run({words.begin() + 1, words.end()});
    names.emplace_back(command.name);
  }
  throw InputError(unknown("command", words[0], names));
}

// If one is closed, the first output would take its number and receive what is printed.
void hold_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

int report_failure(std::string_view kind, std::string_view message, int status) {
  if (interrupt_flag()) die_of_interrupt();
  std::cout.flush();
  std::cerr << "warpline: " << kind << ": " << message << '\n';
  return status;
}

}  // namespace

int dispatch(const Words& words) {
  try {
    hold_standard_descriptors();
    const InputProtection protection;
    protect_input("/proc/self/exe");
    const int status = run_named_command(words);
    check_standard_output();
    return status;
  } catch (const isa::Interrupted& interrupted) {
    std::cerr << "\nwarpline: " << interrupted.what() << "\n";
    die_of_interrupt();
  } catch (const Fault& fault) {
    return report_failure("fault", fault.what(), kFaulted);
  } catch (const std::bad_alloc&) {
    return report_failure("error", "this host has run out of memory", kBadInput);
  } catch (const std::exception& error) {
    return report_failure("error", error.what(), kBadInput);
  }
}

}  // namespace warpline::cli
