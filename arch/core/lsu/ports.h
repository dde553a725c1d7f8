// How the memory pipeline and its units reach each other.
#pragma once

#include "arch/core/lsu/memory_instruction.h"
#include "arch/core/ports.h"

namespace warpline::arch {

class LoadStorePort : public virtual sc_core::sc_interface {
 public:
  virtual void push(MemoryInstruction& instruction) = 0;
  virtual void invalidate_cache() = 0;
};

class WriteBackPort : public virtual sc_core::sc_interface {
 public:
  // All its requests have been sent.
  virtual void left_unit(MemoryInstruction& instruction) = 0;
  // They all have their responses.
  virtual void complete(MemoryInstruction& instruction) = 0;
};

}  // namespace warpline::arch
