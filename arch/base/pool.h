// Recycles objects, so that busy paths allocate nothing.
#pragma once

#include <deque>
#include <vector>

namespace warpline::arch {

template <class Object>
class Pool {
 public:
  // As its last user left it.
  Object& take() {
    if (free_.empty()) return all_.emplace_back();
    Object* object = free_.back();
    free_.pop_back();
    return *object;
  }
  void give_back(Object& object) { free_.push_back(&object); }

  const std::deque<Object>& all() const { return all_; }

 private:
  std::deque<Object> all_;
  std::vector<Object*> free_;
};

// A first-in, first-out list of objects that have a `next` pointer. It is a ring, so one pointer holds both ends.
template <class Object>
class Chain {
 public:
  bool empty() const { return last_ == nullptr; }
  Object& front() const { return *last_->next; }

  void push_front(Object& object) {
    object.next = last_ ? last_->next : &object;
    (last_ ? last_->next : last_) = &object;
  }
  void push(Object& object) {
    push_front(object);
    last_ = &object;
  }
  Object& pop() {
    Object& first = front();
    last_->next = first.next;
    if (&first == last_) last_ = nullptr;
    return first;
  }

 private:
  Object* last_ = nullptr;
};

}  // namespace warpline::arch
