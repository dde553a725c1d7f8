// Recycles objects, so that busy paths allocate nothing.
#pragma once

#include <array>
#include <memory>
#include <memory_resource>
#include <ranges>
#include <utility>
#include <vector>

#include "arch/base/quarters.h"
#include "isa/base/lanes.h"

namespace warpline::arch {

// Its objects have a `next` pointer, which it uses while they are free.
template <class Object>
class Pool {
 public:
  explicit Pool(std::pmr::memory_resource& source) : source_(source) {}
  Pool(const Pool&) = delete;
  ~Pool() {
    for (Batch* batch : batches_) std::destroy_at(batch);
  }

  // As its last user left it, but for `next`.
  Object& take() {
    if (!free_) [[unlikely]] {
      add_batch();
    }
    Object& object = *std::exchange(free_, static_cast<Object*>(free_->next));
    prefetch(free_);
    return object;
  }
  void give_back(Object& object) { object.next = std::exchange(free_, &object); }

  // Free or not.
  auto all() const {
    return batches_ | std::views::transform([](Batch* batch) -> Batch& { return *batch; }) | std::views::join;
  }

 private:
  static constexpr size_t kBatchBytes = 512;
  using Batch = std::array<Object, divide_up(kBatchBytes, sizeof(Object))>;

  [[gnu::noinline]] void add_batch() {
    Batch& batch = *batches_.emplace_back(new (source_.allocate(sizeof(Batch), alignof(Batch))) Batch);
    for (Object& object : batch | std::views::reverse) give_back(object);
  }

  Object* free_ = nullptr;
  std::vector<Batch*> batches_;
  std::pmr::memory_resource& source_;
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

// A first-in, first-out queue that grows as needed. Its next objects can be seen without following pointers.
template <class Object>
class Ring {
 public:
  Ring() = default;
  explicit Ring(Quarters& quarters) : objects_(&quarters) {}

  bool empty() const { return head_ == tail_; }
  u32 size() const { return tail_ - head_; }
  const Object& operator[](u32 place) const { return objects_[(head_ + place) & mask_]; }
  const Object& front() const { return (*this)[0]; }

  void push(const Object& object) {
    if (size() == mask_ + 1) [[unlikely]] {
      grow();
    }
    objects_[tail_++ & mask_] = object;
  }
  void pop() { ++head_; }
  void clear() { tail_ = head_; }

 private:
  [[gnu::noinline]] void grow() {
    std::pmr::vector<Object> larger(std::max(16U, 2 * size()), objects_.get_allocator());
    for (u32 place = 0; place < size(); ++place) larger[place] = (*this)[place];
    tail_ = size();
    head_ = 0;
    mask_ = larger.size() - 1;
    objects_ = std::move(larger);
  }

  u32 head_ = 0, tail_ = 0, mask_ = ~0U;
  std::pmr::vector<Object> objects_;
};

}  // namespace warpline::arch
