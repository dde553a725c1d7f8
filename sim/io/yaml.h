// YAML as the user wrote it: every value knows where it stands, and so can say what is wrong with it.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "isa/base/errors.h"
#include "isa/base/lanes.h"

namespace warpline {

constexpr u64 kMaxYamlBytes = 2 << 20;
constexpr u32 kMaxYamlDepth = 32;
constexpr u64 kMaxYamlValues = 500'000;  // with aliases expanded

class Yaml {
 public:
  enum class Kind : u8 { Empty, Scalar, List, Map };
  using Entry = std::pair<Yaml, Yaml>;  // key and value

  Yaml();  // empty
  static Yaml load(const std::filesystem::path& file);
  static Yaml parse(const std::string& text, const std::string& file_name);

  Kind kind() const;
  bool is_map() const { return kind() == Kind::Map; }
  bool is_list() const { return kind() == Kind::List; }

  // These fail if the value is of another kind. An empty value is an empty list or map.
  const std::string& text() const;
  const std::vector<Yaml>& items() const;
  const std::vector<Entry>& entries() const;
  // Decimal, hexadecimal, or a whole number such as 1e6.
  u64 as_count(u64 least = 0, u64 most = ~u64{0}) const;
  bool as_flag() const;
  // The index of the value among `choices`, in any letter case.
  size_t as_choice(std::string_view what, const std::vector<std::string>& choices) const;

  // Keys match in any letter case. `find` gives null for one that is absent.
  const Yaml* find(std::string_view key) const;
  const Yaml& require(std::string_view key) const;
  void allow_keys(const std::vector<std::string>& keys) const;

  // "file:line:column", or just the flag for a value from the command line
  std::string where() const;
  // Throws InputError with that place, and the keys that lead to it.
  [[noreturn]] void fail(std::string_view message) const;
  // Runs `action`, and reports an InputError from it as this value's fault.
  template <class Action>
  decltype(auto) blame(const Action& action) const {
    try {
      return action();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

 private:
  friend class YamlBuilder;
  struct Node;

  explicit Yaml(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  void expect(Kind wanted) const;

  std::shared_ptr<const Node> node_;
};

}  // namespace warpline
