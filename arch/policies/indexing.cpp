#include "arch/policies/indexing.h"

namespace warpline::arch {
namespace {

class ModuloIndexing : public Indexing {
 public:
  explicit ModuloIndexing(const Context&) {}
  u32 rotation(u32) const override { return 0; }
};

}  // namespace

Registry<Indexing>::Table Indexing::built_in() {
  return {{"modulo", Registry<Indexing>::factory<ModuloIndexing>()},
          {"hashed", Registry<Indexing>::factory<HashedIndexing>()}};
}

}  // namespace warpline::arch
