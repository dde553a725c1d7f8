#include "sim/cuda/binary/ptxas_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "sim/io/number.h"

namespace warpline::cuda {
namespace {

struct Option {
  std::string name, value;  // without dashes
  std::string written;

  // `names` are parted by spaces.
  bool is(std::string_view names) const {
    return fmt::format(" {} ", names).find(' ' + name + ' ') != std::string::npos;
  }
};

// They concern messages, files, or the form of the object.
constexpr std::string_view kWithoutEffect =
    "v verbose w disable-warnings Werror warning-as-error warn-double-usage warn-on-double-precision-use "
    "warn-lmem-usage warn-on-local-memory-usage warn-spills warn-on-spills lineinfo generate-line-info annotate "
    "compiler-annotations split-compile preserve-relocs arch gpu-name m machine o output-file e entry c compile-only "
    "func-maxrregcount device-function-maxrregcount gno-tmem-access-check gno-tensor-memory-access-check";
// What ptxas does unasked.
constexpr std::string_view kDefaults =
    "O=3 opt-level=3 Ofc=0 Ofast-compile=0 regUsageLevel=5 register-usage-level=5 allow-expensive-optimizations=true "
    "device-stack-protector=false pic=true position-independent-code=true";

// A value follows `=`, a space, or in -O1 and -m64 nothing.
std::vector<Option> split_options(std::string_view text) {
  std::vector<Option> options;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if (!word.starts_with('-') && !options.empty()) {
      options.back().value = word;
      options.back().written += ' ' + word;
      continue;
    }
    std::string rest = word.substr(std::min(word.find_first_not_of('-'), word.size()));
    if (rest.size() > 1 && (rest[0] == 'O' || rest[0] == 'm') && std::isdigit(rest[1])) rest.insert(1, "=");
    const size_t equals = std::min(rest.find('='), rest.size());
    options.push_back({rest.substr(0, equals), rest.substr(std::min(equals + 1, rest.size())), word});
  }
  return options;
}

// A forced operator wins over a default one, whichever comes first.
template <class Cache, size_t kCount>
void choose_cache(const Option& option, const std::array<std::string_view, kCount>& names, Cache& cache, bool& forced) {
  const auto found = std::find(names.begin() + 1, names.end(), option.value);
  if (found == names.end())
    throw InputError(unknown("-" + option.name, option.value, {names.begin() + 1, names.end()}));
  const bool forces = option.name.starts_with('f');
  if (forces || !forced) cache = static_cast<Cache>(found - names.begin());
  forced |= forces;
}

u32 register_limit(const std::string& value) {
  constexpr u32 kArchitectureMinimum = 24;
  return value == "archmax" ? 0 : value == "archmin" ? kArchitectureMinimum : parse_count(value, 0, UINT16_MAX);
}

u32 threads_in_list(const std::string& list) {
  u64 threads = 1;
  std::istringstream numbers(list);
  for (std::string number; std::getline(numbers, number, ',');)
    threads = std::min<u64>(threads * parse_count(number, 1, UINT16_MAX), UINT32_MAX);
  return threads;
}

// Returns false if Warpline has no such option.
bool honour(const Option& option, BinaryOptions& binary) {
  isa::CompileOptions& compiler = binary.compiler;
  if (option.is("dlcm def-load-cache flcm force-load-cache")) {
    choose_cache(option, isa::kLoadCacheNames, compiler.load_cache, compiler.forces_load_cache);
  } else if (option.is("dscm def-store-cache fscm force-store-cache")) {
    choose_cache(option, isa::kStoreCacheNames, compiler.store_cache, compiler.forces_store_cache);
  } else if (option.is("maxrregcount")) {
    compiler.max_registers = register_limit(option.value);
  } else if (option.is("fmad")) {
    compiler.fuse_multiply_add = option.value != "false";
  } else if (option.is("maxntid")) {
    binary.max_threads = threads_in_list(option.value);
  } else if (option.is("minnctapersm")) {
    binary.min_blocks_per_core = parse_count(option.value, 0, UINT16_MAX);
  } else if (option.is("override-directive-values")) {
    binary.overrides_directives = true;
  } else {
    return false;
  }
  return true;
}

}  // namespace

PtxasOptions read_ptxas_options(std::string_view text) {
  PtxasOptions result;
  for (const Option& option : split_options(text)) {
    if (honour(option, result.honoured) || option.is(kWithoutEffect) || option.name.starts_with("suppress-")) continue;
    if (!Option{option.name + '=' + option.value}.is(kDefaults)) result.not_modelled.push_back(option.written);
  }
  return result;
}

}  // namespace warpline::cuda
