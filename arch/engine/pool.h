// Containers that allocate nothing on busy paths.
#pragma once

#include <array>
#include <memory>
#include <memory_resource>
#include <ranges>
#include <vector>

#include "arch/engine/partition_arena.h"

namespace warpline::arch {

// Recycles objects.
template <class Object>
class Pool {
 public:
  // The objects come from `source`, and the list of free ones lies in `local_arena`.
  Pool(std::pmr::memory_resource& source, PartitionArena& local_arena) : free_(&local_arena), source_(source) {}
  Pool(const Pool&) = delete;
  ~Pool() {
    for (Batch* batch : batches_) std::destroy_at(batch);
  }

  // As its last user left it.
  Object& take() {
    if (free_.empty()) add_batch();
    Object& object = *free_.back();
    free_.pop_back();
    if (free_.size() >= kAhead) host_prefetch(free_[free_.size() - kAhead]);
    return object;
  }
  void give_back(Object& object) { free_.push_back(&object); }

  // Free or not.
  auto all() const {
    return batches_ | std::views::transform([](Batch* batch) -> Batch& { return *batch; }) | std::views::join;
  }

 private:
  static constexpr size_t kBatchBytes = 512, kAhead = 3;
  using Batch = std::array<Object, divide_up(kBatchBytes, sizeof(Object))>;

  [[gnu::noinline]] void add_batch() {
    Batch& batch = *batches_.emplace_back(new (source_.allocate(sizeof(Batch), kHostLineBytes)) Batch);
    for (Object& object : batch | std::views::reverse) give_back(object);
  }

  std::pmr::vector<Object*> free_;
  std::vector<Batch*> batches_;
  std::pmr::memory_resource& source_;
};

// A first-in, first-out queue that grows as needed.
template <class Object>
class Ring {
 public:
  explicit Ring(PartitionArena& local_arena) : objects_(&local_arena) {}

  bool empty() const { return head_ == tail_; }
  u32 size() const { return tail_ - head_; }
  const Object& operator[](u32 place) const { return objects_[(head_ + place) & mask_]; }
  const Object& front() const { return (*this)[0]; }

  void push(const Object& object) {
    if (size() == mask_ + 1) grow();
    objects_[tail_++ & mask_] = object;
  }
  void push_front(const Object& object) {
    if (size() == mask_ + 1) grow();
    objects_[--head_ & mask_] = object;
  }
  Object pop() { return objects_[head_++ & mask_]; }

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
