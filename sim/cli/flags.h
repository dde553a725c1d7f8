// A command's flags and operands, bound to variables. Boost.Program_options does the parsing, out of sight because its
// headers are slow to compile.
#pragma once

#include <functional>
#include <memory>

#include "isa/base/lanes.h"
#include "sim/cli/commands.h"

namespace warpline::cli {

class Flags {
 public:
  // `usage` follows "warpline ", as in "run WORKLOAD.yaml [FLAGS]".
  Flags(std::string usage, std::string description);
  ~Flags();

  // The flags added from here on are listed under `title`.
  void section(const std::string& title);

  // `name` has no dashes; "output,o" adds a short form. A variable keeps its value if its flag is absent.
  void add(const char* name, bool& is_given, const std::string& help);
  void add(const char* name, const char* value_name, std::string& value, const std::string& help);
  void add(const char* name, const char* value_name, u64& count, const std::string& help, u64 least = 0,
           u64 most = ~u64{0});
  // May be repeated.
  void add(const char* name, const char* value_name, Words& values, const std::string& help);
  // An InputError from `take` is reported with the flag's name.
  void add(const char* name, const char* value_name, std::function<void(const std::string&)> take,
           const std::string& help);

  // --plugin: `parse` loads each library. A command that needs their names too gives `files`.
  void add_plugin_flag(Words* files = nullptr);

  // The words that are not flags, and all those after "--".
  void operands(const char* name, Words& values, size_t least, size_t most = ~size_t{0});

  // Returns false if it has printed the help that --help asked for. Throws InputError.
  [[nodiscard]] bool parse(const Words& words);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace warpline::cli
