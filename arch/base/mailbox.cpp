#include "arch/base/mailbox.h"

#include <numeric>

namespace warpline::arch {
namespace {

constexpr Message kNone{.at = kNever};

void sort_by_insertion(std::span<const Message*> messages) {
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

constexpr size_t kChunksAhead = 4;

// Those of the chutes that have any message before `horizon`. The first few are fetched.
void list_due_chunks(std::span<Chute* const> chutes, Cycle horizon, std::vector<Chunk*>& chunks) {
  for (const Chute* chute : chutes) prefetch(chute, sizeof(Chute));
  chunks.clear();
  for (const Chute* chute : chutes) {
    if (chute->earliest >= horizon) continue;
    prefetch(chute->chunks.back());
    for (Chunk* chunk : chute->chunks) chunks.push_back(chunk);
  }
  for (size_t place = 0; place < std::min(kChunksAhead, chunks.size()); ++place) prefetch(chunks[place], sizeof(Chunk));
  // A pass of its own, so that the host waits for all the last chunks at once.
  for (const Chute* chute : chutes) {
    if (chute->earliest < horizon) chute->note_written();
  }
}

// Returns how many messages are before `horizon`.
size_t gather(std::span<Chunk* const> chunks, Cycle horizon, const Message** to) {
  size_t count = 0;
  for (size_t place = 0; place < chunks.size(); ++place) {
    if (place + kChunksAhead < chunks.size()) prefetch(chunks[place + kChunksAhead], sizeof(Chunk));
    Chunk& chunk = *chunks[place];
    if (chunk.earliest >= horizon) continue;
    const size_t if_all = count + chunk.size;
    for (const Message& message : chunk.messages()) {
      to[count] = &message;
      count += message.at < horizon;
    }
    if (count == if_all) chunk.latest = horizon - 1;
  }
  return count;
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
  Cycle earliest = kNever;
  auto kept = chute.chunks.begin();
  for (Chunk* chunk : chute.chunks) {
    if (discard_from(*chunk, horizon)) {
      earliest = std::min(earliest, chunk->earliest);
      *kept++ = chunk;
    } else {
      desk.free_chunks.push_back(chunk);
    }
  }
  chute.chunks.erase(kept, chute.chunks.end());
  chute.earliest = earliest;
  chute.next = chute.end =
      chute.chunks.empty() ? nullptr : chute.chunks.back()->room.data() + chute.chunks.back()->size;
}

}  // namespace

void Chute::add_chunk(Desk& desk, Arena& arena) {
  constexpr size_t kAtOnce = 16;
  if (desk.free_chunks.empty()) {
    for (Chunk& fresh : std::span(arena.zeroed<Chunk>(kAtOnce), kAtOnce)) desk.free_chunks.push_back(&fresh);
  }
  Chunk* chunk = desk.free_chunks.back();
  desk.free_chunks.pop_back();
  chunk->size = 0;
  if (!chunks.empty()) note_written();
  chunks.push_back(chunk);
  next = chunk->room.data();
}

Mailbox::~Mailbox() {
  for (Chute* chute : chutes_) std::destroy_at(chute);
}

Chute& Mailbox::chute_from(u64 sender, std::pmr::memory_resource& memory) {
  const auto place = std::ranges::lower_bound(chutes_, sender, {}, &Chute::sender);
  if (place != chutes_.end() && (*place)->sender == sender) return **place;
  void* room = memory.allocate(sizeof(Chute), alignof(Chute));
  return **chutes_.insert(place, new (room) Chute{.sender = sender, .mailbox = this});
}

void Mailbox::watch(Chute& chute) {
  if (std::exchange(chute.is_watched, true)) return;
  watched_.insert(std::ranges::lower_bound(watched_, chute.sender, {}, &Chute::sender), &chute);
}

Messages Mailbox::sorted(Cycle horizon, Desk& desk) const {
  constexpr size_t kFew = 16;
  list_due_chunks(watched_, horizon, desk.due_chunks);
  if (const size_t most = desk.due_chunks.size() * Chunk::kRoom + kPadding; desk.gathered.size() < most) {
    desk.gathered.resize(2 * most);
    desk.sorted.resize(2 * most);
    desk.selected.resize(2 * most);
  }
  const size_t count = gather(desk.due_chunks, horizon, desk.gathered.data());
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

Messages Mailbox::select(Messages sorted, u64 receivers, Desk& desk) {
  const Message** result = desk.selected.data();
  size_t count = 0;
  for (const Message* message : receivers ? sorted : Messages()) {
    result[count] = message;
    count += receivers >> message->label.receiver() & 1;
  }
  std::fill_n(result + count, kPadding, &kNone);
  return {result, count};
}

void Mailbox::discard_before(Cycle horizon, Desk& desk) {
  std::erase_if(watched_, [&](Chute* chute) {
    // One that is emptied now is likely to be filled again, so it stays for another run.
    chute->is_watched = !chute->chunks.empty();
    if (chute->earliest < horizon) discard_from(*chute, horizon, desk);
    return !chute->is_watched;
  });
}

Cycle Mailbox::earliest() const {
  Cycle first = kNever;
  for (const Chute* chute : watched_) first = std::min(first, chute->earliest);
  return first;
}

}  // namespace warpline::arch
