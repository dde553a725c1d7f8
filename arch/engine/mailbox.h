// The messages that are on their way to one partition. It gets them in order of time; within a cycle, in the order of
// the partitions that sent them; and then as they were sent. So their order does not depend on how far each partition
// has run.
#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "arch/engine/arena.h"
#include "arch/engine/message.h"
#include "arch/engine/routes.h"

namespace warpline::arch {

struct alignas(64) Chunk {
  static constexpr u32 kRoom = 20;

  std::span<Message> messages() { return {room.data(), size}; }

  u32 size;
  // Bounds on the messages' times, so that most chunks can be kept or freed unread.
  Cycle earliest, latest;
  std::array<Message, kRoom> room;
};

// What a host thread needs to run partitions. A chunk that has been read is the next to be written, while it is still
// in the host's cache.
struct alignas(64) ThreadScratch {
  std::vector<Chunk*> free_chunks, due_chunks;
  std::vector<const Message*> gathered, sorted;
  std::vector<u32> places;
};

class Mailbox;

// The messages from one partition to another. The two never run at the same time.
struct alignas(64) Channel {
  void add_chunk(ThreadScratch& scratch, Arena& arena);
  // Tells the last chunk of what has been written to it.
  void note_written() const {
    Chunk* last = chunks.back();
    const u32 size = next - last->room.data();
    if (size == last->size) return;
    last->size = size;
    last->earliest = 0;
    last->latest = kNever;
  }

  Message *next = nullptr, *end = nullptr;  // the same if the last chunk is full, and until there is news
  Cycle earliest = kNever;
  Cycle least_latency = 0;
  bool has_news = false;    // for the engine
  bool is_watched = false;  // by its mailbox
  Stage to_stage{};
  u32 to_partition = 0;
  u64 sender = 0;
  Mailbox* mailbox = nullptr;
  // Not a list, so that the host can fetch several at once.
  boost::container::small_vector<Chunk*, 6> chunks;
};

class Mailbox {
 public:
  static constexpr size_t kPadding = 20;

  explicit Mailbox(std::pmr::memory_resource& memory) : channels_(&memory), watched_(&memory) {}
  Mailbox(const Mailbox&) = delete;
  ~Mailbox();

  // A new one lies in the sender's memory.
  Channel& channel_from(u64 sender, std::pmr::memory_resource& memory);
  // For a channel that has news. Only those are looked at, so silent senders cost nothing.
  void watch(Channel& channel);
  // Those before `lookahead`. kPadding more follow them, whose time is kNever.
  Messages sorted(Cycle lookahead, ThreadScratch& scratch) const;
  void discard_before(Cycle lookahead, ThreadScratch& scratch);
  Cycle earliest() const;

 private:
  std::pmr::vector<Channel*> channels_, watched_;  // by sender
};

}  // namespace warpline::arch
