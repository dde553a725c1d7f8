// The line that came first, however it has been used since.
#include "arch/policies/replacement.h"

namespace warpline::arch {
namespace {

class FirstIn : public OldestFirst {
 public:
  explicit FirstIn(const Context&) {}
  void hit(u32&) override {}
};

const Registration<Replacement, FirstIn> kFirstIn("fifo");

}  // namespace
}  // namespace warpline::arch
