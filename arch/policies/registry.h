// Policies are chosen by name in a GPU file. A program adds its own with `Registry<Policy>::add`, before loading one.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "isa/base/errors.h"

namespace warpline::arch {

// `Policy::Context` is what a policy is built from, and `Policy::built_in()` lists those that come with Warpline.
template <class Policy>
class Registry {
 public:
  using Factory = std::function<std::unique_ptr<Policy>(const typename Policy::Context&)>;
  using Table = std::map<std::string, Factory>;

  template <class Implementation>
  static Factory factory() {
    return [](const typename Policy::Context& context) { return std::make_unique<Implementation>(context); };
  }

  template <class Implementation>
  static void add(const std::string& name) {
    table()[lower_case(name)] = factory<Implementation>();
  }

  static std::vector<std::string> names() { return keys_of(table()); }
  static std::unique_ptr<Policy> make(const std::string& name, const typename Policy::Context& context) {
    return table().at(name)(context);
  }

 private:
  static Table& table() {
    static Table factories = Policy::built_in();
    return factories;
  }
};

}  // namespace warpline::arch
