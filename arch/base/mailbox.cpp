#include "arch/base/mailbox.h"

#include <numeric>

namespace warpline::arch {
namespace {

using Messages = std::span<const Message*>;

void sort_by_insertion(Messages messages) {
  for (size_t end = 1; end < messages.size(); ++end) {
    const Message* moving = messages[end];
    size_t place = end;
    for (; place > 0 && messages[place - 1]->at > moving->at; --place) messages[place] = messages[place - 1];
    messages[place] = moving;
  }
}

// Busy islands get about a message for each cycle, so counting them beats comparing them.
void sort_by_counting(Messages messages, Cycle first, Cycle end, std::vector<u32>& places, const Message** to) {
  places.assign(end - first + 1, 0);
  u32* place = places.data();
  for (const Message* message : messages) ++place[message->at - first + 1];
  std::partial_sum(places.begin(), places.end(), place);
  for (const Message* message : messages) to[place[message->at - first]++] = message;
}

// Moves the messages that stay to the front, and frees the chunks that are left over.
void discard_from(Chute& chute, Cycle horizon, Desk& desk) {
  Chunk* kept = chute.first;
  Message* next = kept->messages.data();
  Cycle earliest = kNever;
  chute.for_each([&](std::span<const Message> messages) {
    for (const Message& message : messages) {
      if (message.at < horizon) continue;
      if (next == kept->messages.end()) kept = kept->next, next = kept->messages.data();
      earliest = std::min(earliest, message.at);
      *next++ = message;
    }
  });
  chute.earliest = earliest;
  const bool is_empty = earliest == kNever;
  for (Chunk* spare = is_empty ? kept : kept->next; spare; spare = spare->next) desk.free_chunks.push_back(spare);
  kept->next = nullptr;
  chute.last = is_empty ? nullptr : kept;
  chute.next = is_empty ? nullptr : next;
  chute.end = is_empty ? nullptr : kept->messages.end();
}

}  // namespace

[[gnu::noinline]] void Chute::add_chunk(Desk& desk, Arena& arena) {
  constexpr size_t kAtOnce = 16;
  if (desk.free_chunks.empty()) {
    for (Chunk& fresh : std::span(arena.zeroed<Chunk>(kAtOnce), kAtOnce)) desk.free_chunks.push_back(&fresh);
  }
  Chunk* chunk = desk.free_chunks.back();
  desk.free_chunks.pop_back();
  chunk->next = nullptr;
  (last ? last->next : first) = chunk;
  last = chunk;
  next = chunk->messages.data();
  end = chunk->messages.end();
}

template <class Visit>
void Chute::for_each(Visit visit) const {
  for (const Chunk* chunk = first; chunk; chunk = chunk->next) {
    visit(std::span(chunk->messages.data(), chunk == last ? next : chunk->messages.end()));
  }
}

Chute& Mailbox::chute_from(u64 sender, std::pmr::memory_resource& memory) {
  const auto place = std::ranges::lower_bound(chutes_, sender, {}, &Chute::sender);
  if (place != chutes_.end() && (*place)->sender == sender) return **place;
  return **chutes_.insert(place, new (memory.allocate(sizeof(Chute), alignof(Chute))) Chute{.sender = sender});
}

std::span<const Message* const> Mailbox::sorted(Cycle horizon, Desk& desk) const {
  constexpr size_t kFew = 16, kRoom = sizeof(Chunk::messages) / sizeof(Message) + kPadding;
  static constexpr Message kNone{.at = kNever};
  if (desk.gathered.empty()) desk.gathered.resize(kRoom), desk.sorted.resize(kRoom);
  size_t count = 0;
  bool is_in_order = true;
  Cycle last = 0;
  for (const Chute* chute : chutes_) {
    if (chute->earliest < horizon) prefetch(chute->first, sizeof(Chunk) >> (chute->first == chute->last));
  }
  for (const Chute* chute : chutes_) {
    if (chute->earliest >= horizon) continue;
    const Chunk* ahead = chute->first;
    chute->for_each([&](std::span<const Message> messages) {
      ahead = ahead->next;
      if (ahead) prefetch(ahead, sizeof(Chunk));
      if (desk.gathered.size() < count + kRoom) {
        desk.gathered.resize(2 * count + kRoom);
        desk.sorted.resize(2 * count + kRoom);
      }
      const Message** gathered = desk.gathered.data();
      for (const Message& message : messages) {
        gathered[count] = &message;
        count += message.at < horizon;
        is_in_order &= message.at >= last;
        last = message.at;
      }
    });
  }
  const Message** result = desk.gathered.data();
  if (!is_in_order && count <= kFew) {
    sort_by_insertion({result, count});
  } else if (!is_in_order) {
    sort_by_counting({result, count}, earliest(), horizon, desk.places, desk.sorted.data());
    result = desk.sorted.data();
  }
  std::fill_n(result + count, kPadding, &kNone);
  return {result, count};
}

void Mailbox::discard_before(Cycle horizon, Desk& desk) {
  for (Chute* chute : chutes_) {
    if (chute->earliest < horizon) discard_from(*chute, horizon, desk);
  }
}

Cycle Mailbox::earliest() const {
  Cycle first = kNever;
  for (const Chute* chute : chutes_) first = std::min(first, chute->earliest);
  return first;
}

}  // namespace warpline::arch
