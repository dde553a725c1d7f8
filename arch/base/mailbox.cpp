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

// Returns whether any stay.
bool discard_from(Chunk& chunk, Cycle horizon) {
  if (chunk.earliest >= horizon) return true;
  if (chunk.latest < horizon) return false;
  u32 kept = 0;
  Cycle earliest = kNever;
  for (const Message message : chunk.messages()) {
    const bool stays = message.at >= horizon;
    chunk.room[kept] = message;
    kept += stays;
    earliest = std::min(earliest, stays ? message.at : kNever);
  }
  chunk.size = kept;
  chunk.earliest = earliest;
  return kept > 0;
}

void discard_from(Chute& chute, Cycle horizon, Desk& desk) {
  chute.note_written();  // an island may have sent to itself since `sorted`
  Chunk* last = nullptr;
  Cycle earliest = kNever;
  for (Chunk** link = &chute.first; Chunk* chunk = *link;) {
    if (discard_from(*chunk, horizon)) {
      earliest = std::min(earliest, chunk->earliest);
      link = &(last = chunk)->next;
    } else {
      *link = chunk->next;
      desk.free_chunks.push_back(chunk);
    }
  }
  chute.earliest = earliest;
  chute.last = last;
  chute.next = chute.end = last ? last->room.data() + last->size : nullptr;
}

}  // namespace

void Chute::add_chunk(Desk& desk, Arena& arena) {
  constexpr size_t kAtOnce = 16;
  if (desk.free_chunks.empty()) {
    for (Chunk& fresh : std::span(arena.zeroed<Chunk>(kAtOnce), kAtOnce)) desk.free_chunks.push_back(&fresh);
  }
  Chunk* chunk = desk.free_chunks.back();
  desk.free_chunks.pop_back();
  chunk->next = nullptr;
  chunk->size = 0;
  if (last) note_written();
  (last ? last->next : first) = chunk;
  last = chunk;
  next = chunk->room.data();
}

Chute& Mailbox::chute_from(u64 sender, std::pmr::memory_resource& memory) {
  const auto place = std::ranges::lower_bound(chutes_, sender, {}, &Chute::sender);
  if (place != chutes_.end() && (*place)->sender == sender) return **place;
  return **chutes_.insert(place, new (memory.allocate(sizeof(Chute), alignof(Chute))) Chute{.sender = sender});
}

std::span<const Message* const> Mailbox::sorted(Cycle horizon, Desk& desk) const {
  constexpr size_t kFew = 16, kRoom = Chunk::kRoom + kPadding;
  static constexpr Message kNone{.at = kNever};
  if (desk.gathered.empty()) desk.gathered.resize(kRoom), desk.sorted.resize(kRoom);
  size_t count = 0;
  for (const Chute* chute : chutes_) {
    if (chute->earliest < horizon) prefetch(chute->first, sizeof(Chunk) >> (chute->first == chute->last));
  }
  for (const Chute* chute : chutes_) {
    if (chute->earliest >= horizon) continue;
    chute->note_written();
    for (Chunk* chunk = chute->first; chunk; chunk = chunk->next) {
      if (chunk->earliest >= horizon) continue;
      if (chunk->next) prefetch(chunk->next, sizeof(Chunk));
      if (desk.gathered.size() < count + kRoom) {
        desk.gathered.resize(2 * count + kRoom);
        desk.sorted.resize(2 * count + kRoom);
      }
      const Message** gathered = desk.gathered.data();
      const size_t if_all = count + chunk->size;
      for (const Message& message : chunk->messages()) {
        gathered[count] = &message;
        count += message.at < horizon;
      }
      if (count == if_all) chunk->latest = horizon - 1;
    }
  }
  const Message** result = desk.gathered.data();
  if (count <= kFew) {
    sort_by_insertion({result, count});
  } else if (!std::ranges::is_sorted(result, result + count, {}, [](const Message* message) { return message->at; })) {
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
