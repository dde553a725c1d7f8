#include "arch/engine/mailbox.h"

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

// Busy partitions get about a message for each cycle, so counting them beats comparing them.
void sort_by_counting(Messages messages, Cycle first, Cycle end, std::vector<u32>& places, const Message** to) {
  places.assign(end - first + 1, 0);
  u32* place = places.data();
  for (const Message* message : messages) ++place[message->at - first + 1];
  std::partial_sum(places.begin(), places.end(), place);
  for (const Message* message : messages) to[place[message->at - first]++] = message;
}

constexpr size_t kChunksAhead = 4;

// Those of the channels that have any message before `lookahead`. The first few are fetched.
void list_due_chunks(std::span<Channel* const> channels, Cycle lookahead, std::vector<Chunk*>& chunks) {
  for (const Channel* channel : channels) host_prefetch(channel, sizeof(Channel));
  chunks.clear();
  for (const Channel* channel : channels) {
    if (channel->earliest >= lookahead) continue;
    host_prefetch(channel->chunks.back());
    for (Chunk* chunk : channel->chunks) chunks.push_back(chunk);
  }
  for (size_t place = 0; place < std::min(kChunksAhead, chunks.size()); ++place)
    host_prefetch(chunks[place], sizeof(Chunk));
  // A pass of its own, so that the host waits for all the last chunks at once.
  for (const Channel* channel : channels) {
    if (channel->earliest < lookahead) channel->note_written();
  }
}

// Returns how many messages are before `lookahead`.
size_t gather(std::span<Chunk* const> chunks, Cycle lookahead, const Message** to) {
  size_t count = 0;
  for (size_t place = 0; place < chunks.size(); ++place) {
    if (place + kChunksAhead < chunks.size()) host_prefetch(chunks[place + kChunksAhead], sizeof(Chunk));
    Chunk& chunk = *chunks[place];
    if (chunk.earliest >= lookahead) continue;
    const size_t if_all = count + chunk.size;
    for (const Message& message : chunk.messages()) {
      to[count] = &message;
      count += message.at < lookahead;
    }
    if (count == if_all) chunk.latest = lookahead - 1;
  }
  return count;
}

// Returns whether any stay.
bool discard_from(Chunk& chunk, Cycle lookahead) {
  if (chunk.earliest >= lookahead) return true;
  if (chunk.latest < lookahead) return false;
  u32 kept = 0;
  Cycle earliest = kNever;
  for (const Message message : chunk.messages()) {
    const bool stays = message.at >= lookahead;
    chunk.room[kept] = message;
    kept += stays;
    earliest = std::min(earliest, stays ? message.at : kNever);
  }
  chunk.size = kept;
  chunk.earliest = earliest;
  return kept > 0;
}

void discard_from(Channel& channel, Cycle lookahead, ThreadScratch& scratch) {
  channel.note_written();  // a partition may have sent to itself since `sorted`
  Cycle earliest = kNever;
  auto kept = channel.chunks.begin();
  for (Chunk* chunk : channel.chunks) {
    if (discard_from(*chunk, lookahead)) {
      earliest = std::min(earliest, chunk->earliest);
      *kept++ = chunk;
    } else {
      scratch.free_chunks.push_back(chunk);
    }
  }
  channel.chunks.erase(kept, channel.chunks.end());
  channel.earliest = earliest;
  channel.next = channel.end =
      channel.chunks.empty() ? nullptr : channel.chunks.back()->room.data() + channel.chunks.back()->size;
}

}  // namespace

void Channel::add_chunk(ThreadScratch& scratch, Arena& arena) {
  constexpr size_t kAtOnce = 16;
  if (scratch.free_chunks.empty()) {
    for (Chunk& fresh : std::span(arena.zeroed<Chunk>(kAtOnce), kAtOnce)) scratch.free_chunks.push_back(&fresh);
  }
  Chunk* chunk = scratch.free_chunks.back();
  scratch.free_chunks.pop_back();
  chunk->size = 0;
  if (!chunks.empty()) note_written();
  chunks.push_back(chunk);
  next = chunk->room.data();
}

Mailbox::~Mailbox() {
  for (Channel* channel : channels_) std::destroy_at(channel);
}

Channel& Mailbox::channel_from(u64 sender, std::pmr::memory_resource& memory) {
  const auto place = std::ranges::lower_bound(channels_, sender, {}, &Channel::sender);
  if (place != channels_.end() && (*place)->sender == sender) return **place;
  void* room = memory.allocate(sizeof(Channel), alignof(Channel));
  return **channels_.insert(place, new (room) Channel{.sender = sender, .mailbox = this});
}

void Mailbox::watch(Channel& channel) {
  if (std::exchange(channel.is_watched, true)) return;
  watched_.insert(std::ranges::lower_bound(watched_, channel.sender, {}, &Channel::sender), &channel);
}

Messages Mailbox::sorted(Cycle lookahead, ThreadScratch& scratch) const {
  constexpr size_t kFew = 16;
  list_due_chunks(watched_, lookahead, scratch.due_chunks);
  if (const size_t most = scratch.due_chunks.size() * Chunk::kRoom + kPadding; scratch.gathered.size() < most) {
    scratch.gathered.resize(2 * most);
    scratch.sorted.resize(2 * most);
  }
  const size_t count = gather(scratch.due_chunks, lookahead, scratch.gathered.data());
  const Message** result = scratch.gathered.data();
  if (count <= kFew) {
    sort_by_insertion({result, count});
  } else if (!std::ranges::is_sorted(result, result + count, {}, [](const Message* message) { return message->at; })) {
    sort_by_counting({result, count}, earliest(), lookahead, scratch.places, scratch.sorted.data());
    result = scratch.sorted.data();
  }
  std::fill_n(result + count, kPadding, &kNone);
  return {result, count};
}

void Mailbox::discard_before(Cycle lookahead, ThreadScratch& scratch) {
  std::erase_if(watched_, [&](Channel* channel) {
    // One that is emptied now is likely to be filled again, so it stays for another run.
    channel->is_watched = !channel->chunks.empty();
    if (channel->earliest < lookahead) discard_from(*channel, lookahead, scratch);
    return !channel->is_watched;
  });
}

Cycle Mailbox::earliest() const {
  Cycle first = kNever;
  for (const Channel* channel : watched_) first = std::min(first, channel->earliest);
  return first;
}

}  // namespace warpline::arch
