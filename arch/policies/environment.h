// What a policy can know and do beyond its own interface. It declares its settings and counters as static objects; they
// then work like the GPU's own, in files, --set, sweeps, statistics and `warpline reference`.
#pragma once

#include "arch/counters.h"
#include "arch/policies/l1_listener.h"

namespace warpline::arch {

struct DeclaredSetting {
  GpuConfig::PolicyValue default_value;
  double least, most;
  std::string unit, meaning;
};

// By path.
std::map<std::string, DeclaredSetting>& declared_policy_settings();

// `Value` is u32, double or bool. The path is in lower case, and usually starts with the policy's name:
// "ccws.throttle".
template <class Value>
struct PolicySetting {
  PolicySetting(const char* of_setting, Value by_default, double least, double most, const char* unit,
                const char* meaning)
      : path(of_setting), default_value(by_default) {
    declared_policy_settings()[path] = {default_value, least, most, unit, meaning};
  }

  const std::string path;
  const Value default_value;
};

struct PolicyCounter {
  PolicyCounter(const char* name, const char* unit, const char* meaning)
      : index(declare_counter({name, unit, meaning})) {}

  const size_t index;
};

// A policy may keep a copy. Instances run on several threads, so they must share nothing that changes.
class Environment {
 public:
  // Outside any GPU: the default settings, no time, and counts that go nowhere.
  Environment() = default;
  Environment(const GpuConfig& gpu, u32 instance, const Cycle* clock, Counters* counters, L1Listeners* l1)
      : gpu_(&gpu), instance_(instance), clock_(clock), counters_(counters), l1_(l1) {}

  const GpuConfig& gpu() const;
  // Which of the GPU's schedulers, caches, cores or channels the policy serves.
  u32 instance() const { return instance_; }
  Cycle now() const { return clock_ ? *clock_ : 0; }

  // This searches, so read a setting once.
  template <class Value>
  Value operator[](const PolicySetting<Value>& setting) const {
    const auto found = gpu().policy_settings.find(setting.path);
    return found == gpu().policy_settings.end() ? setting.default_value : std::get<Value>(found->second);
  }
  void count(const PolicyCounter& counter, u64 amount = 1) const {
    if (counters_) counters_->values[counter.index] += amount;
  }
  // From a constructor. Returns false if the policy is not in a core, or if the core has no L1.
  bool listen(L1Listener& listener) const {
    if (l1_) l1_->push_back(&listener);
    return l1_;
  }

  Environment for_instance(u32 instance) const { return {gpu(), instance, clock_, counters_, l1_}; }

 private:
  const GpuConfig* gpu_ = nullptr;
  u32 instance_ = 0;
  const Cycle* clock_ = nullptr;
  Counters* counters_ = nullptr;
  L1Listeners* l1_ = nullptr;
};

}  // namespace warpline::arch
