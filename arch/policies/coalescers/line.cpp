// AMD and Intel: the whole wave, and whole lines.
#include "arch/policies/coalescing.h"

namespace warpline::arch {
namespace {

class ByLine : public Coalescing {
 public:
  explicit ByLine(const Context& context) : line_bytes_(context.line_bytes) {}
  SectorMask widen(SectorMask touched) const override { return round_sectors(touched, line_bytes_); }

 private:
  u32 line_bytes_;
};

const Registration<Coalescing, ByLine> kByLine("line");

}  // namespace
}  // namespace warpline::arch
