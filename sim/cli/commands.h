// The commands of `warpline`. Each has a file of its own, and a row in commands.cpp.
#pragma once

#include <string>
#include <vector>

namespace warpline::cli {

// What follows the command's name.
using Words = std::vector<std::string>;

// Each returns its exit status. InputError becomes status 2, and Fault status 1, with the message on standard error.
int run_command(const Words& words);
int compare_command(const Words& words);
int gpus_command(const Words& words);
int lower_command(const Words& words);
int sweep_command(const Words& words);
int exec_command(const Words& words);
int cc_command(const Words& words);
int reference_command(const Words& words);

// The whole command line but the program's name.
int dispatch(const Words& words);

}  // namespace warpline::cli
