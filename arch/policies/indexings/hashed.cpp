// Each row is turned by a hash of its number, which spreads strides.
#include "arch/policies/indexing.h"

namespace warpline::arch {
namespace {

const Registration<Indexing, HashedIndexing> kHashedIndexing("hashed");

}  // namespace
}  // namespace warpline::arch
