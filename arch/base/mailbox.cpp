#include "arch/base/mailbox.h"

#include <numeric>
#include <span>

namespace warpline::arch {
namespace {

// Shared by the islands of a thread, so that it stays in the host's cache.
thread_local std::vector<Message> scratch;

// Busy islands get about a message for each cycle, so counting them beats comparing them.
std::span<const Message> in_time_order(std::vector<Message>& messages) {
  if (std::ranges::is_sorted(messages, {}, &Message::at)) return messages;
  Cycle first = kNever, last = 0;
  for (const Message& message : messages) first = std::min(first, message.at), last = std::max(last, message.at);
  if (last - first > 32 * messages.size()) {
    std::ranges::stable_sort(messages, {}, &Message::at);
    return messages;
  }
  thread_local std::vector<u32> places;
  places.assign(last - first + 2, 0);
  scratch.resize(std::max(scratch.size(), messages.size()));
  u32* place = places.data();
  Message* sorted = scratch.data();
  for (const Message& message : messages) ++place[message.at - first + 1];
  std::partial_sum(places.begin(), places.end(), place);
  for (const Message& message : messages) sorted[place[message.at - first]++] = message;
  return {sorted, messages.size()};
}

}  // namespace

void Mailbox::sort() {
  if (posted_.empty()) return;
  const std::span<const Message> fresh = in_time_order(posted_);
  const auto left = end_ - next_;
  sorted_.erase(sorted_.begin(), sorted_.end() - left);
  sorted_.insert(sorted_.end(), fresh.begin(), fresh.end());
  const auto middle = sorted_.begin() + left;
  const auto overlap = std::ranges::upper_bound(sorted_.begin(), middle, middle->at, {}, &Message::at);
  if (overlap != middle) std::ranges::inplace_merge(overlap, middle, sorted_.end(), {}, &Message::at);
  posted_.clear();
  next_ = sorted_.data();
  end_ = next_ + sorted_.size();
}

}  // namespace warpline::arch
