#include "arch/base/mailbox.h"

#include <numeric>
#include <span>

namespace warpline::arch {
namespace {

// Busy islands get about a message for each cycle, so counting them beats comparing them.
void copy_in_time_order(std::span<const Message> messages, Message* to) {
  Cycle first = kNever, last = 0;
  bool is_in_order = true;
  for (const Message& message : messages) {
    is_in_order &= message.at >= last;
    first = std::min(first, message.at);
    last = std::max(last, message.at);
  }
  if (is_in_order || last - first > 32 * messages.size()) {
    Message* end = std::ranges::copy(messages, to).out;
    if (!is_in_order) std::ranges::stable_sort(to, end, {}, &Message::at);
    return;
  }
  thread_local std::vector<u32> places;
  places.assign(last - first + 2, 0);
  u32* place = places.data();
  for (const Message& message : messages) ++place[message.at - first + 1];
  std::partial_sum(places.begin(), places.end(), place);
  for (const Message& message : messages) to[place[message.at - first]++] = message;
}

}  // namespace

void Mailbox::sort() {
  if (posted_.empty()) return;
  const auto left = end_ - next_;
  if (next_ != sorted_.data()) std::copy(next_, end_, sorted_.begin());
  sorted_.resize(std::max(sorted_.size(), left + posted_.size()));
  copy_in_time_order(posted_, sorted_.data() + left);
  Message *middle = sorted_.data() + left, *end = middle + posted_.size();
  Message* overlap = std::ranges::upper_bound(sorted_.data(), middle, middle->at, {}, &Message::at);
  if (overlap != middle) std::ranges::inplace_merge(overlap, middle, end, {}, &Message::at);
  posted_.clear();
  next_ = sorted_.data();
  end_ = end;
}

}  // namespace warpline::arch
