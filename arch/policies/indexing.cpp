#include "arch/policies/indexing.h"

namespace warpline::arch {
namespace {

class ModuloIndexing : public Indexing {
 public:
  explicit ModuloIndexing(const Context&) {}
  u32 rotation(u32) const override { return 0; }
};

class HashedIndexing : public Indexing {
 public:
  explicit HashedIndexing(const Context&) {}
  u32 rotation(u32 row) const override {
    const u32 mixed = row * 0x9E3779B9;
    return (mixed ^ mixed >> 15) * 0x85EBCA6B;
  }
};

}  // namespace

Registry<Indexing>::Table Indexing::built_in() {
  return {{"modulo", Registry<Indexing>::factory<ModuloIndexing>()},
          {"hashed", Registry<Indexing>::factory<HashedIndexing>()}};
}

}  // namespace warpline::arch
