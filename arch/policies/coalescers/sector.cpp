// Maxwell and later: the whole wave, and only the sectors touched.
#include "arch/policies/coalescing.h"

namespace warpline::arch {
namespace {

class BySector : public Coalescing {
 public:
  explicit BySector(const Context&) {}
};

const Registration<Coalescing, BySector> kBySector("sector");

}  // namespace
}  // namespace warpline::arch
