#include "sim/explain/compare/variants.h"

#include <fmt/format.h>

#include <algorithm>

#include "arch/config.h"
#include "isa/base/errors.h"

namespace warpline::explain {
namespace {

constexpr size_t kMostVariants = 16;

// One of the values along an axis.
struct AxisValue {
  std::string name;
  std::shared_ptr<const Workload> workload;
  std::string gpu;
  std::vector<std::string> settings;
};

// Splits at those of `separators` that are outside brackets, so that a list stays one value.
std::vector<std::string> split_outside_brackets(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text) {
    depth += (letter == '[') - (letter == ']');
    if (depth == 0 && separators.find(letter) != std::string_view::npos) {
      parts.emplace_back();
    } else if (letter != ' ' || !parts.back().empty()) {
      parts.back() += letter;
    }
  }
  std::erase(parts, "");
  return parts;
}

std::vector<std::vector<AxisValue>> axes_of(const VariantRequest& request) {
  std::vector<std::vector<AxisValue>> axes(2);
  for (const std::filesystem::path path : request.workloads) {
    const auto has_same_stem = [&](const std::filesystem::path& other) { return other.stem() == path.stem(); };
    axes[0].push_back({std::ranges::count_if(request.workloads, has_same_stem) > 1 ? path : path.stem(),
                       std::make_shared<Workload>(load_workload(path))});
  }
  if (request.loaded) axes[0].push_back({request.loaded->file.stem(), request.loaded});
  for (const std::string& gpu : request.gpus) axes[1].push_back({.name = gpu, .gpu = gpu});
  if (!request.bundles.empty()) {
    // A single bundle is set against the GPU as it is.
    std::vector<AxisValue>& axis = axes.emplace_back();
    if (request.bundles.size() == 1) axis.push_back({"unchanged"});
    for (const std::string& bundle : request.bundles) {
      axis.push_back({.name = bundle.empty() ? "unchanged" : bundle, .settings = split_outside_brackets(bundle, " ,")});
    }
  }
  for (const std::string& varied : request.varied) {
    const size_t key_size = varied.find('=') + 1;
    const std::vector<std::string> values = split_outside_brackets(varied.substr(key_size), ",");
    if (key_size < 2 || values.size() < 2)
      throw InputError("--vary: expected KEY=VALUE,VALUE..., not " + quote(varied));
    std::vector<AxisValue>& axis = axes.emplace_back();
    for (const std::string& value : values) {
      const std::string setting = varied.substr(0, key_size) + value;
      axis.push_back({.name = setting, .settings = {setting}});
    }
  }
  return axes;
}

}  // namespace

std::vector<Variant> variants_of(const VariantRequest& request) {
  std::vector<AxisValue> combinations{{.settings = request.common}};
  for (const std::vector<AxisValue>& axis : axes_of(request)) {
    if (combinations.size() * axis.size() > kMostVariants) {
      throw InputError(fmt::format("at most {} variants fit side by side; 'warpline sweep' takes more", kMostVariants));
    }
    std::vector<AxisValue> longer;
    for (const AxisValue& start : combinations) {
      for (const AxisValue& value : axis) {
        AxisValue& next = longer.emplace_back(start);
        if (axis.size() > 1) next.name += (next.name.empty() ? "" : ", ") + value.name;
        if (value.workload) next.workload = value.workload;
        next.gpu += value.gpu;
        next.settings.insert(next.settings.end(), value.settings.begin(), value.settings.end());
      }
    }
    combinations = std::move(longer);
  }

  std::vector<Variant> variants;
  variants.reserve(combinations.size());
  for (const AxisValue& each : combinations)
    variants.push_back(with_settings({each.name, each.workload, load_gpu(each.gpu)}, each.settings));
  return variants;
}

Variant with_settings(const Variant& variant, const std::vector<std::string>& settings) {
  auto workload = std::make_shared<Workload>(*variant.workload);
  std::vector<std::string> overrides = settings;
  take_workload_options(*workload, overrides);
  return {variant.name, workload, with_overrides(variant.gpu, overrides)};
}

std::vector<Variant> l1_on_and_bypassed(const Variant& variant) {
  const auto with = [&](std::string name, isa::LoadCache cache) {
    auto workload = std::make_shared<Workload>(*variant.workload);
    workload->load_cache = cache;
    return Variant{std::move(name), workload, variant.gpu};
  };
  // An explicit .ca can make ptxas split warps, as .cg does. A program may have been built to bypass.
  const bool is_on_already = variant.gpu.config->l1.caches_global_loads;
  return {with("L1 on", is_on_already ? isa::LoadCache::AsWritten : isa::LoadCache::Ca),
          with("L1 bypassed", isa::LoadCache::Cg)};
}

}  // namespace warpline::explain
