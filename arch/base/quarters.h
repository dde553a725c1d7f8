// Host memory for the small things that an island uses all the time. Between two of its runs the other islands push
// them out of the host's cache, so they are fetched again while the island before it runs.
#pragma once

#include <bit>
#include <memory>
#include <utility>

#include "arch/base/arena.h"

namespace warpline::arch {

class Quarters final : public std::pmr::memory_resource {
 public:
  using Room = std::span<const std::byte>;

  // Fetches a little at each step, so that the host has other work meanwhile.
  class Warmer {
   public:
    Warmer() = default;
    explicit Warmer(const Quarters& quarters) : rooms_(quarters.rooms_) {}

    void step() {
      constexpr int kLines = 10, kToSecondLevel = 2;
      if (next_ >= end_) {
        if (rooms_.empty()) return;
        next_ = reinterpret_cast<std::uintptr_t>(rooms_.front().data());
        end_ = next_ + rooms_.front().size();
        rooms_ = rooms_.subspan(1);
      }
      for (int line = 0; line < kLines; ++line, next_ += 64) {
        __builtin_prefetch(std::bit_cast<const void*>(next_), 0, kToSecondLevel);
      }
    }

   private:
    std::uintptr_t next_ = 0, end_ = 0;
    std::span<const Room> rooms_;
  };

  // `annex` is warmed too.
  Quarters(Arena& arena, Room annex) : arena_(arena), rooms_{annex} {}

 private:
  // The bytes are zero.
  void* do_allocate(size_t bytes, size_t alignment) override {
    constexpr size_t kRoomBytes = 8192;
    if (bytes >= kRoomBytes / 4) {
      std::byte* own = arena_.zeroed<std::byte>(bytes);
      rooms_.insert(rooms_.end() - (next_ != nullptr), Room(own, bytes));
      return own;
    }
    if (!std::align(alignment, bytes, next_, left_)) {
      left_ = kRoomBytes;
      rooms_.emplace_back(static_cast<std::byte*>(next_ = arena_.zeroed<std::byte>(kRoomBytes)), 0);
    }
    left_ -= bytes;
    rooms_.back() = {rooms_.back().data(), kRoomBytes - left_};
    return std::exchange(next_, static_cast<std::byte*>(next_) + bytes);
  }
  void do_deallocate(void*, size_t, size_t) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  Arena& arena_;
  std::vector<Room> rooms_;
  void* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace warpline::arch
