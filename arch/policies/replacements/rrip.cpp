#include "arch/policies/replacements/rrip.h"

namespace warpline::arch {
namespace {

const Registration<Replacement, Rrip> kRrip("rrip");

}  // namespace
}  // namespace warpline::arch
