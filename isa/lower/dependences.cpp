#include "isa/lower/dependences.h"

#include <algorithm>
#include <unordered_map>

#include "isa/lower/liveness.h"

namespace warpline::isa::lower {
namespace {

class Builder {
 public:
  Builder(const Context& context, const Code& code, Dependences& result)
      : context_(context), code_(code), result_(result) {}

  void add(u32 at) {
    const Instruction& in = code_[at];
    const bool is_wall = in.is_ordered || in.kind == Kind::Trap || in.ends_block();
    if (wall_ != kNowhere) follow(at, wall_);
    if (is_wall) {
      for (u32 earlier = wall_ + 1; earlier < at; ++earlier) follow(at, earlier);
      wall_ = at;
    }
    order_memory(at);
    for_each_needed(in, [&](Operand use) { read(at, use); });
    for (const Operand result : in.dst) write(at, result);
  }

  void finish(const Indices& live_out) {
    for (const auto& [index, variable] : variables_) {
      if (variable.value == kNowhere || !std::ranges::binary_search(live_out, index)) continue;
      ++result_.values[variable.value].readers;
    }
    for (const Dependences::Value& value : result_.values) {
      if (value.readers == 0) ++result_.nodes[value.writer].unused;
    }
  }

 private:
  struct Variable {
    u32 writer = kNowhere, value = kNowhere;
    Indices readers;
  };
  struct Touch {
    u32 at;
    std::array<u32, 2> address_writers;
  };
  // With more than this many accesses to compare with, the oldest is simply waited for.
  static constexpr size_t kMostTouches = 64;

  void follow(u32 at, u32 earlier, bool needs_result = false, bool is_guard = false) {
    if (earlier != at) result_.nodes[at].after.push_back({earlier, needs_result, is_guard});
  }

  void read(u32 at, Operand use) {
    Variable& variable = variables_[use.index];
    if (!variable.readers.empty() && variable.readers.back() == at) return;
    variable.readers.push_back(at);
    if (variable.writer != kNowhere) follow(at, variable.writer, true, plain(use) == plain(code_[at].guard));
    if (!context_.is_vector(use)) return;
    if (variable.value == kNowhere) variable.value = new_value(kNowhere);
    ++result_.values[variable.value].readers;
    result_.nodes[at].reads.push_back(variable.value);
  }

  void write(u32 at, Operand result) {
    Variable& variable = variables_[result.index];
    for (const u32 reader : variable.readers) follow(at, reader);
    if (variable.writer != kNowhere) follow(at, variable.writer);
    variable = {.writer = at, .value = context_.is_vector(result) ? new_value(at) : kNowhere};
    result_.nodes[at].results += context_.is_vector(result);
  }

  u32 new_value(u32 writer) {
    result_.values.push_back({.writer = writer});
    return result_.values.size() - 1;
  }

  bool may_overlap(const Touch& first, const Touch& second) const {
    const Instruction &a = code_[first.at], &b = code_[second.at];
    if (!conflict(a, b)) return false;
    if (!is_simple_access(a) || !is_simple_access(b) || first.address_writers != second.address_writers) return true;
    const auto base = [](const Instruction& in) {
      return std::tie(in.src[0], in.src[1], in.space, in.in_frame, in.beyond_frame);
    };
    return base(a) != base(b) || (a.immediate < b.immediate + b.bytes && b.immediate < a.immediate + a.bytes);
  }

  void order_memory(u32 at) {
    const Instruction& in = code_[at];
    if (!has_effects(in)) return;
    Touch touch{at, {kNowhere, kNowhere}};
    for (u32 word = 0; word < 2 && in.is_access(); ++word) {
      if (in.src[word].is_register()) touch.address_writers[word] = variables_[in.src[word].index].writer;
    }
    for (const Touch& earlier : touches_) {
      if (may_overlap(earlier, touch)) follow(at, earlier.at);
    }
    if (forgotten_ != kNowhere) follow(at, forgotten_);
    touches_.push_back(touch);
    if (touches_.size() <= kMostTouches) return;
    forgotten_ = touches_[0].at;
    touches_.erase(touches_.begin());
    follow(touches_[0].at, forgotten_);
  }

  const Context& context_;
  const Code& code_;
  Dependences& result_;
  std::unordered_map<u32, Variable> variables_;
  std::vector<Touch> touches_;
  u32 wall_ = kNowhere, forgotten_ = kNowhere;
};

}  // namespace

Dependences::Dependences(const Context& context, const Code& code, const Indices& live_out) : nodes(code.size()) {
  Builder builder(context, code, *this);
  for (u32 at = 0; at < code.size(); ++at) builder.add(at);
  builder.finish(live_out);
}

}  // namespace warpline::isa::lower
