// Drives modules of the memory system alone: requests come from a script, and a plain memory answers them.
#pragma once

#include <deque>

#include "arch/engine/engine.h"
#include "arch/memory/storage.h"
#include "arch/protocol/delay_line.h"
#include "arch/protocol/module.h"

namespace warpline::arch::testing {

// A request for one word.
struct Word : Packet {
  Cycle sent = 0, answered = kNever;
  u32 offset = 0, value = 0;
  SegmentData contents{};
};

class Script : public Module, private Requester {
 public:
  using Module::Module;

  MemoryOutput to{"to"};

  // In order of time.
  Word& read(Cycle at, u64 address) { return add(at, address, Operation::Read); }
  Word& write(Cycle at, u64 address, u32 value) {
    Word& word = add(at, address, Operation::Write);
    std::memcpy(&word.contents[word.offset], &value, sizeof value);
    return word;
  }

 private:
  Word& add(Cycle at, u64 address, Operation operation) {
    Word& word = words_.emplace_back();
    word.sent = at;
    word.offset = address % kMaxLineBytes;
    word.start({operation, Client::Global, 0}, address / kMaxLineBytes, 1 << word.offset / kSectorBytes, *this,
               word.contents.data());
    word.words = 1U << word.offset / 4;
    wake_at(at);
    return word;
  }
  void tick() override {
    for (; next_ < words_.size(); ++next_) {
      if (words_[next_].sent > now()) return wake_at(words_[next_].sent);
      if (const Cycle retry = to->try_send(words_[next_]); retry != kAccepted) return retry_at(retry);
    }
  }
  void receive_response(Packet& packet, Cycle at) override {
    auto& word = static_cast<Word&>(packet);
    word.answered = at;
    std::memcpy(&word.value, word.data + word.offset, sizeof word.value);
  }

  std::deque<Word> words_;
  size_t next_ = 0;
};

class PlainMemory : public Module, public MemoryPort {
 public:
  static constexpr Cycle kLatency = 100;

  PlainMemory(const sc_core::sc_module_name& name, ChipPartition& partition, isa::GlobalMemory& bytes)
      : Module(name, partition), bytes_(bytes) {}

  std::vector<Request> requests;

  Cycle try_send(Packet& packet) override {
    requests.push_back(packet.request());
    perform_on_memory(packet, bytes_);
    responses_.push(packet, now() + kLatency);
    wake_at(responses_.due());
    return kAccepted;
  }

 private:
  void tick() override {
    while (responses_.due() <= now()) respond(responses_.pop(), now());
    wake_at(responses_.due());
  }

  isa::GlobalMemory& bytes_;
  DelayLine responses_{local_arena()};
};

// An input queue's output port, without the interconnect.
struct StraightBack final : Waypoint {
  explicit StraightBack(ChipPartition& partition) : Waypoint(partition) {}
  void pass_back(Packet& packet, Cycle at) override { packet.requester->receive_response(packet, at); }
};

// Word number i of the buffer at `base` holds i.
struct Bench {
  explicit Bench(const Routes& routes = {}, Stage stage = kMemory)
      : engine("engine", routes, 1000), partition(add_partition(stage)) {
    for (u32 i = 0; i < kBytes / 4; ++i) std::memcpy(bytes.host(base + u64{4} * i), &i, 4);
  }

  ChipPartition& add_partition(Stage stage) { return engine.add_partition<ChipPartition>(stage, observers); }
  Environment environment(u32 instance = 0) { return partition.environment(config, instance, &listeners); }
  void run() { engine.run(1, {}); }
  u64 count(Level level, CacheCounter counter) const { return partition.counters.of(level, counter); }

  static constexpr u32 kBytes = 1 << 16;
  GpuConfig config;
  isa::GlobalMemory bytes;
  const u64 base = bytes.allocate(kBytes, "buffer").address;
  SimulationContext systemc;
  Observers observers;
  Engine engine;
  ChipPartition& partition;
  L1Listeners listeners;
  Script script{"script", partition};
};

}  // namespace warpline::arch::testing
