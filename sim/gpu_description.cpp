#include "sim/gpu_description.h"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <set>

#include "arch/settings.h"
#include "sim/io/embedded.h"
#include "sim/io/yaml.h"
#include "sim/workload/elements.h"

namespace warpline {

const EmbeddedFiles& preset_files();

namespace {

// Most of a preset is comments, which yaml-cpp is slow to read. A preset has no # in its values.
std::string without_comments(std::string_view text) {
  std::string rest;
  for (size_t end = 0; !text.empty(); text.remove_prefix(end)) {
    end = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view line = text.substr(0, std::min(end - 1, text.find('#')));
    (rest += line.substr(0, line.find_last_not_of(' ') + 1)) += '\n';
  }
  return rest;
}

namespace fs = std::filesystem;

void assign_setting(u32* target, const Yaml& value) { *target = value.as_count(0, UINT32_MAX); }
void assign_setting(double* target, const Yaml& value) { *target = read_number(value).real; }
void assign_setting(bool* target, const Yaml& value) { *target = value.as_flag(); }
void assign_setting(std::string* target, const Yaml& value) { *target = value.text(); }
void assign_setting(std::vector<u32>* target, const Yaml& value) {
  target->clear();
  for (const Yaml& item : value.is_list() ? value.items() : std::vector{value})
    assign_setting(&target->emplace_back(), item);
}

class GpuLoader {
 public:
  explicit GpuLoader(arch::GpuConfig start = {}) : config_(std::move(start)) {}

  // `extends` is the key that asked for this GPU, if one did.
  void load(const std::string& name, const fs::path& folder, const Yaml* extends) {
    constexpr u32 kLongestChain = 16;
    if (++depth_ > kLongestChain)
      extends->fail(fmt::format("'extends' goes in a circle, or through more than {} files", kLongestChain));
    const auto open = [&] { return open_document(name, folder); };
    const Yaml document = extends ? extends->blame(open) : open();
    if (document.entries().empty()) document.fail("the file has no settings");
    const fs::path file = folder / name;
    if (const Yaml* base = document.find("extends")) load(base->text(), file.parent_path(), base);
    config_.name = file.stem();
    seen_.clear();
    for (const auto& [key, value] : document.entries()) {
      if (lower_case(key.text()) != "extends") apply(key, lower_case(key.text()), value);
    }
  }

  void override_setting(const std::string& assignment) {
    const std::string origin = "--set " + assignment;
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw InputError(origin + ": expected KEY=VALUE");
    const Yaml key = Yaml::parse(assignment.substr(0, equals), origin);
    seen_.clear();
    apply(key, lower_case(key.text()), Yaml::parse(assignment.substr(equals + 1), origin));
  }

  GpuDescription finish() const {
    try {
      arch::validate(config_);
    } catch (const arch::SettingError& error) {
      // Whatever was set last is most likely what the user has just changed.
      const auto last = std::find_if(history_.rbegin(), history_.rend(),
                                     [&](const auto& entry) { return std::ranges::count(error.paths, entry.first); });
      if (last != history_.rend()) last->second.fail(error.what());
      throw InputError(fmt::format("GPU {}: {}", quote(config_.name), error.what()));
    }
    return {config_.name, config_.description, std::make_shared<arch::GpuConfig>(config_)};
  }

 private:
  static Yaml open_document(const std::string& name, const fs::path& folder) {
    const auto preset = preset_files().find(lower_case(name) + ".yaml");
    if (preset != preset_files().end())
      return Yaml::parse(without_comments(preset->second), "configs/" + preset->first);
    std::error_code ignored;
    if (name.find_first_of("/.") == std::string::npos && !fs::exists(folder / name, ignored)) {
      throw InputError(unknown("GPU", name, preset_names()));
    }
    return Yaml::load(folder / name);
  }

  void apply(const Yaml& key, const std::string& path, const Yaml& value) {
    const auto setting = std::ranges::find(settings_, path, &arch::Setting::path);
    if (setting != settings_.end()) {
      if (!seen_.insert(path).second) key.fail("duplicate key " + quote(path));
      std::visit([&](auto* target) { assign_setting(target, value); }, setting->value);
      if (!setting->choices.empty() && !std::ranges::count(setting->choices, value.text())) {
        *std::get<std::string*>(setting->value) = lower_case(value.text());
      }
      history_.emplace_back(path, value);
      return;
    }
    const std::vector<std::string> members = names_under(path + ".");
    if (members.empty()) fail_unknown(key, path);
    if (value.kind() == Yaml::Kind::Scalar)
      key.fail(fmt::format("{} is a group of settings: {}", quote(path), fmt::join(members, ", ")));
    for (const auto& [name, inner] : value.entries()) apply(name, path + "." + lower_case(name.text()), inner);
  }

  // The settings and groups directly under a prefix.
  std::vector<std::string> names_under(const std::string& prefix) const {
    std::vector<std::string> names;
    for (const arch::Setting& setting : settings_) {
      if (!setting.path.starts_with(prefix)) continue;
      const std::string name = setting.path.substr(0, setting.path.find('.', prefix.size()));
      if (names.empty() || names.back() != name) names.push_back(name);
    }
    return names;
  }

  [[noreturn]] void fail_unknown(const Yaml& key, const std::string& path) const {
    std::vector<std::string> candidates = names_under(path.substr(0, path.rfind('.') + 1));
    if (path.find('.') == std::string::npos) candidates.emplace_back("extends");
    if (candidates.empty()) {
      for (const arch::Setting& setting : settings_) candidates.push_back(setting.path);
    }
    const auto longer =
        std::ranges::find_if(candidates, [&](const std::string& name) { return name.starts_with(path); });
    key.fail(longer == candidates.end()
                 ? unknown("setting", path, candidates)
                 : fmt::format("unknown setting {}; did you mean {}?", quote(path), quote(*longer)));
  }

  arch::GpuConfig config_;
  std::vector<arch::Setting> settings_ = arch::settings_of(config_);
  std::vector<std::pair<std::string, Yaml>> history_;
  std::set<std::string> seen_;  // in the file being read
  u32 depth_ = 0;
};

}  // namespace

GpuDescription load_gpu(const std::string& preset_or_file, const std::vector<std::string>& overrides) {
  GpuLoader loader;
  loader.load(preset_or_file, "", nullptr);
  for (const std::string& assignment : overrides) loader.override_setting(assignment);
  return loader.finish();
}

GpuDescription with_overrides(const GpuDescription& gpu, const std::vector<std::string>& overrides) {
  GpuLoader loader(*gpu.config);
  for (const std::string& assignment : overrides) loader.override_setting(assignment);
  return loader.finish();
}

std::vector<std::string> preset_names() {
  std::vector<std::string> names;
  for (const auto& [file, text] : preset_files()) names.push_back(fs::path(file).stem());
  return names;
}

std::string setting_text(const arch::Setting& setting) {
  return std::visit(
      []<class Value>(const Value* value) {
        if constexpr (std::is_same_v<Value, std::string>) {
          YAML::Emitter emitter;
          return std::string((emitter << *value).c_str());
        } else if constexpr (std::is_same_v<Value, std::vector<u32>>) {
          return fmt::format("[{}]", fmt::join(*value, ", "));
        } else {
          return fmt::format("{}", *value);
        }
      },
      setting.value);
}

std::string to_yaml(const GpuDescription& gpu) {
  arch::GpuConfig config = *gpu.config;
  std::string text, previous;
  for (const arch::Setting& setting : arch::settings_of(config)) {
    const std::string& path = setting.path;
    size_t start = 0, indent = 0;
    for (size_t dot; (dot = path.find('.', start)) != std::string::npos; start = dot + 1, indent += 2) {
      if (!previous.starts_with(path.substr(0, dot + 1)))
        text += fmt::format("{:{}}{}:\n", "", indent, path.substr(start, dot - start));
    }
    text += fmt::format("{:{}}{}: {}\n", "", indent, path.substr(start), setting_text(setting));
    previous = path;
  }
  return text;
}

}  // namespace warpline
