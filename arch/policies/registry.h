// Policies are chosen by name in a GPU file. One is registered before any GPU is loaded: by a static Registration in
// its own file, or by a call of Registry::add.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "arch/policies/environment.h"
#include "isa/base/errors.h"

namespace warpline::arch {

// An implementation is built from its `Policy::Context`, the settings of the module that it serves, and from an
// Environment if its constructor takes one as well.
template <class Policy>
class Registry {
 public:
  using Context = typename Policy::Context;

  template <class Implementation>
  static void add(const std::string& name) {
    factories()[lower_case(name)] = [](const Context& context, const Environment& environment) {
      if constexpr (std::is_constructible_v<Implementation, const Context&, const Environment&>) {
        return std::make_unique<Implementation>(context, environment);
      } else {
        return std::make_unique<Implementation>(context);
      }
    };
  }

  static std::vector<std::string> names() { return keys_of(factories()); }
  static std::unique_ptr<Policy> make(const std::string& name, const Context& context,
                                      const Environment& environment = {}) {
    return factories().at(name)(context, environment);
  }

 private:
  using Factory = std::function<std::unique_ptr<Policy>(const Context&, const Environment&)>;

  static std::map<std::string, Factory>& factories() {
    static std::map<std::string, Factory> by_name;
    return by_name;
  }
};

template <class Policy, class Implementation>
struct Registration {
  explicit Registration(const std::string& name) { Registry<Policy>::template add<Implementation>(name); }
};

}  // namespace warpline::arch
