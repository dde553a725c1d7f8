// Drives modules of the memory system alone: requests come from a script, and a plain memory answers them.
#pragma once

#include <deque>

#include "arch/base/engine.h"
#include "arch/memory/delay_line.h"
#include "arch/memory/storage.h"

namespace warpline::arch::testing {

// A request for one word.
struct Word : Packet {
  Cycle sent = 0, answered = kNever;
  u32 offset = 0, value = 0;
  bool is_borrowed = false;
  BlockData contents{};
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
    word.start({operation, Client::Global, 0}, address / kMaxLineBytes, 1 << word.offset / kSectorBytes, *this);
    word.words = 1U << word.offset / 4;
    word.data = word.contents.data();
    wake_at(at);
    return word;
  }
  void tick() override {
    for (; next_ < words_.size(); ++next_) {
      if (words_[next_].sent > now()) return wake_at(words_[next_].sent);
      if (const Cycle retry = to->offer(words_[next_]); retry != kTaken) return retry_at(retry);
    }
  }
  void complete(Packet& packet, Cycle at) override {
    auto& word = static_cast<Word&>(packet);
    word.answered = at;
    const u8* block = word.progress.is_answered_by_line ? word.line : word.data;
    word.is_borrowed = !block;
    if (block) std::memcpy(&word.value, block + word.offset, sizeof word.value);
  }

  std::deque<Word> words_;
  size_t next_ = 0;
};

class PlainMemory : public Module, public MemoryPort {
 public:
  static constexpr Cycle kLatency = 100;

  PlainMemory(const sc_core::sc_module_name& name, Island& island, isa::GlobalMemory& bytes)
      : Module(name, island), bytes_(bytes) {}

  std::vector<Request> requests;

  Cycle offer(Packet& packet) override {
    requests.push_back(packet.request());
    perform(packet, bytes_);
    answers_.push(packet, now() + kLatency);
    wake_at(answers_.due());
    return kTaken;
  }

 private:
  void tick() override {
    while (answers_.due() <= now()) respond(answers_.pop(), now());
    wake_at(answers_.due());
  }

  isa::GlobalMemory& bytes_;
  DelayLine answers_{quarters()};
};

// An inlet's outlet, without the crossbar.
struct StraightBack final : Waypoint {
  explicit StraightBack(Island& island) : Waypoint(island) {}
  void pass_back(Packet& packet, Cycle at) override { packet.requester->complete(packet, at); }
};

// Word number i of the buffer at `base` holds i.
struct Bench {
  Bench() {
    for (u32 i = 0; i < kBytes / 4; ++i) std::memcpy(bytes.host(base + u64{4} * i), &i, 4);
  }

  void run() { engine.run(1, {}); }
  u64 count(Level level, CacheCounter counter) const { return island.counters.of(level, counter); }

  static constexpr u32 kBytes = 1 << 16;
  GpuConfig config;
  isa::GlobalMemory bytes;
  const u64 base = bytes.allocate(kBytes, "buffer").address;
  KernelContext kernel;
  Engine engine{"engine", {}, 1000};
  Island& island = engine.add_island(kMemory);
  Script script{"script", island};
};

}  // namespace warpline::arch::testing
