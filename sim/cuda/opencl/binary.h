// The comments with which the PTX of an OpenCL program starts.
#pragma once

#include <string>

namespace warpline::cuda {

// Options for ptxas follow.
constexpr std::string_view kPtxasNote = "/* ptxas:";
// A letter for each argument follows: a value, or a pointer to global, constant or local memory.
inline std::string arguments_note(const std::string& kernel) { return "/* arguments of " + kernel + ": "; }
constexpr std::string_view kSpaceLetters = "vgcl";

// What follows `note`, up to the comment's end.
inline std::string_view text_of_note(std::string_view ptx, std::string_view note) {
  const size_t at = ptx.substr(0, ptx.find('\n')).find(note);
  if (at == std::string_view::npos) return {};
  ptx.remove_prefix(at + note.size());
  return ptx.substr(0, ptx.find(" */"));
}

}  // namespace warpline::cuda
