#include "sim/source/compiler.h"

#include <fmt/format.h>

#include "isa/base/errors.h"
#include "isa/ptx/limits.h"
#include "sim/io/files.h"
#include "sim/io/process.h"
#include "sim/source/front_end.h"

namespace warpline {

CompilerOutput run_compiler(CommandLine command, const std::filesystem::path& source) {
  constexpr size_t kLongestMessage = 8000;
  const TemporaryFolder scratch;
  const std::filesystem::path output = scratch.path() / "output.ptx", messages = scratch.path() / "messages";
  command.insert(command.end(), {"-o", output, "-MD", "-MF", scratch.path() / "headers"});
  const int status = wait_for_process(start_process(command, messages, messages));
  std::string said = read_text(messages, isa::kMaxPtxBytes).substr(0, kLongestMessage);
  if (std::filesystem::exists(scratch.path() / "headers")) protect_dependencies(scratch.path() / "headers");
  if (status == 0) return {read_text(output, isa::kMaxPtxBytes), said};
  while (said.ends_with('\n')) said.pop_back();
  throw InputError(fmt::format("{} could not compile '{}':\n{}", std::filesystem::path(command[0]).filename().string(),
                               source.string(), said));
}

void write_preludes(const std::filesystem::path& folder) {
  for (const auto& [name, text] : prelude_files()) write_file(folder / name, text);
}

}  // namespace warpline
