// Ctrl-C. Work stops at its next check and unwinds; should that take a second, the process is ended for it.
#pragma once

#include <atomic>

namespace warpline {

// Catches SIGINT, SIGTERM and SIGHUP. For programs to call: a library leaves signals alone.
void catch_interrupts();

// Set by such a signal. Launches watch it, and throw isa::Interrupted.
const std::atomic<bool>& interrupt_flag();
void throw_if_interrupted();
// Lifts the limit of a second, so that results can be saved. Another signal still ends the process.
void allow_time_to_finish();

// Removes unfinished files, then dies of the signal that was caught, so that a calling shell stops too.
[[noreturn]] void die_of_interrupt();

// `path` must stay valid until `keep_if_killed`.
void remove_if_killed(const char* path);
void keep_if_killed(const char* path);

}  // namespace warpline
