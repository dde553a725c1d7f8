// docs/settings.md and docs/counters.md are this command's output.
#include <fmt/format.h>

#include <iostream>

#include "arch/counters.h"
#include "arch/settings.h"
#include "sim/cli/flags.h"
#include "sim/gpu_description.h"

namespace warpline::cli {
namespace {

constexpr std::string_view kSettingsIntroduction = R"(# Settings

A GPU is a YAML file of the settings below; `warpline reference settings` prints this page. A file usually starts from a
preset, or from another file (relative to itself), and changes a few:

```yaml
extends: h100
l1: {replacement: fifo, ways: 8}
l2.size_kib: 25600
```

Pass it as `--gpu FILE`. `--set l1.ways=8` changes one setting for one run, and `warpline gpus NAME --settings` prints
all of a GPU's. The defaults are those of a file without `extends`.
)";

constexpr std::string_view kCountersIntroduction = R"(# Counters

Each counter is a sum over the GPU for one launch, and a sector is 32 bytes. `--json` and `--csv` write them all, and
`warpline reference counters` prints this page. A functional launch has only `core.ptx_warp_instructions`.
)";

std::string section_of(const std::string& path) {
  return path.find('.') == std::string::npos ? "" : path.substr(0, path.find('.'));
}

std::string allowed_values(const arch::Setting& setting) {
  if (std::holds_alternative<bool*>(setting.value)) return "`true`, `false`";
  if (!setting.choices.empty()) return fmt::format("`{}`", fmt::join(setting.choices, "`, `"));
  if (std::holds_alternative<std::string*>(setting.value)) return "text";
  return fmt::format("{}{} to {}{}{}", std::holds_alternative<std::vector<u32>*>(setting.value) ? "a list of " : "",
                     setting.least, setting.most, setting.unit.empty() ? "" : " ", setting.unit);
}

void print_settings() {
  std::cout << kSettingsIntroduction;
  arch::GpuConfig defaults;
  std::optional<std::string> section;
  for (const arch::Setting& setting : arch::settings_of(defaults)) {
    if (section != section_of(setting.path)) {
      section = section_of(setting.path);
      if (!section->empty()) std::cout << fmt::format("\n## {}\n\n{}\n", *section, arch::section_meaning(*section));
      std::cout << "\n| setting | default | values | meaning |\n| --- | --- | --- | --- |\n";
    }
    std::cout << fmt::format("| `{}` | `{}` | {} | {} |\n", setting.path, setting_text(setting),
                             allowed_values(setting), setting.meaning);
  }
}

void print_counters() {
  std::map<std::string, std::string> rows;
  Words sections;
  for (const arch::CounterInfo& counter : arch::counter_table()) {
    const std::string section = section_of(counter.name);
    if (!rows.contains(section)) sections.push_back(section);
    rows[section] += fmt::format("| `{}` | {} | {} |\n", counter.name, counter.unit, counter.meaning);
  }
  std::cout << kCountersIntroduction;
  for (const std::string& section : sections) {
    std::cout << fmt::format("\n## {}\n\n| counter | unit | meaning |\n| --- | --- | --- |\n{}", section,
                             rows[section]);
  }
}

}  // namespace

int reference_command(const Words& words) {
  Flags flags("reference settings|counters",
              "Prints every GPU setting, or every counter, with its meaning, as Markdown.");
  Words topics;
  flags.operands("the topic", topics, 1, 1);
  flags.add_plugin_flag();
  if (!flags.parse(words)) return 0;
  const std::string topic = lower_case(topics[0]);
  if (topic != "settings" && topic != "counters")
    throw InputError(unknown("topic", topics[0], {"settings", "counters"}));
  topic == "settings" ? print_settings() : print_counters();
  return 0;
}

}  // namespace warpline::cli
