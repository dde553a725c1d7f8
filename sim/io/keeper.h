// The process that stands between Warpline and each program that it starts. Linux can end a child with its parent, but
// not the child's children; and a process group of their own would cut them off from the terminal.
#pragma once

#include <sys/types.h>

namespace warpline {

// For a child of `parent` that has just been forked with every signal blocked. Forks again, and returns only in the new
// process, which is to become the program. The keeper passes on SIGINT and SIGTERM, takes the end of `parent` for a
// SIGTERM, ends whatever the program leaves running, and exits with the program's status.
void fork_under_keeper(pid_t parent);

}  // namespace warpline
