#include "sim/cli/progress_bar.h"

#include <fmt/format.h>

#include <chrono>

namespace warpline::cli {
namespace {

class ProgressBar {
 public:
  void operator()(const Progress& progress) {
    using namespace std::chrono_literals;
    if (progress.blocks_done == progress.blocks) return erase();
    const Clock::time_point now = Clock::now();
    if (progress.blocks_done == 0 && !is_drawn_) launch_start_ = now;
    if (now - start_ < 1s || now - last_drawn_ < 100ms) return;
    last_drawn_ = now;
    is_drawn_ = true;

    constexpr int kWidth = 24;
    const double share = static_cast<double>(progress.blocks_done) / static_cast<double>(progress.blocks);
    const double seconds = std::chrono::duration<double>(now - launch_start_).count();
    // The cursor returns to the line's start, so that whatever is printed next takes the bar's place.
    fmt::print(stderr, "\r\x1b[Klaunch {} {:.20} [{:<{}}] {:3.0f}%{}\r", progress.launch + 1, progress.kernel,
               std::string(static_cast<size_t>(share * kWidth), '#'), kWidth, share * 100,
               share > 0 ? fmt::format(", {:.0f} s left", seconds / share - seconds) : "");
  }

 private:
  using Clock = std::chrono::steady_clock;

  void erase() {
    if (is_drawn_) fmt::print(stderr, "\r\x1b[K");
    is_drawn_ = false;
  }

  Clock::time_point start_ = Clock::now(), launch_start_ = start_, last_drawn_ = start_;
  bool is_drawn_ = false;
};

}  // namespace

std::function<void(const Progress&)> make_progress_bar() { return ProgressBar(); }

}  // namespace warpline::cli
