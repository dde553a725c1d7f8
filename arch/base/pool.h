// Recycles objects, so that busy paths allocate nothing.
#pragma once

#include <memory>
#include <memory_resource>
#include <vector>

namespace warpline::arch {

template <class Object>
class Pool {
 public:
  explicit Pool(std::pmr::memory_resource& arena) : arena_(arena) {}
  Pool(const Pool&) = delete;
  ~Pool() {
    for (Object* object : all_) std::destroy_at(object);
  }

  // As its last user left it.
  Object& take() {
    if (free_.empty()) return *all_.emplace_back(new (arena_.allocate(sizeof(Object), alignof(Object))) Object);
    Object* object = free_.back();
    free_.pop_back();
    return *object;
  }
  void give_back(Object& object) { free_.push_back(&object); }

  size_t in_use() const { return all_.size() - free_.size(); }
  const std::vector<Object*>& all() const { return all_; }

 private:
  std::pmr::memory_resource& arena_;
  std::vector<Object*> all_, free_;
};

// A first-in, first-out list of objects that have a `next` pointer. It is a ring, so one pointer holds both ends.
template <class Object>
class Chain {
 public:
  bool empty() const { return last_ == nullptr; }
  Object& back() const { return *last_; }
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
