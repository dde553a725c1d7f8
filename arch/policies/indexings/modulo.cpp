// The number, modulo the places: a stride of a whole row meets in one.
#include "arch/policies/indexing.h"

namespace warpline::arch {
namespace {

class ModuloIndexing : public Indexing {
 public:
  explicit ModuloIndexing(const Context&) {}
  u32 rotation(u32) const override { return 0; }
};

const Registration<Indexing, ModuloIndexing> kModuloIndexing("modulo");

}  // namespace
}  // namespace warpline::arch
