// The line that was used longest ago.
#include "arch/policies/replacement.h"

namespace warpline::arch {
namespace {

const Registration<Replacement, LeastRecentlyUsed> kLeastRecentlyUsed("lru");

}  // namespace
}  // namespace warpline::arch
