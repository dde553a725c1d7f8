// Other programs, started with a list of arguments and never through a shell.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpline {

// The first of `names` that is on PATH.
std::optional<std::filesystem::path> find_program(const std::vector<std::string>& names);

// Standard output and error go to the files given (which may be one file), or else are ours. The program and all
// that it starts end with the calling thread, however that ends, or when the process returned is sent SIGTERM.
pid_t start_process(const std::vector<std::string>& command, const std::filesystem::path& output = {},
                    const std::filesystem::path& errors = {});

// From what waitpid gives: the exit status, or 128 plus the signal that ended the process.
int exit_status_of(int wait_status);

// Returns that status. On Ctrl-C, ends the process and throws isa::Interrupted.
int wait_for_process(pid_t process);

}  // namespace warpline
