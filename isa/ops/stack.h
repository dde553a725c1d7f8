// alloca, stacksave and stackrestore. Frames are the same size in every lane, so what threads allocate as they run
// comes from an area of its own in the kernel's frame, from the top down.
#pragma once

#include "isa/ptx/body.h"

namespace warpline::isa {

// Makes a function that has been read give back what it allocated.
void restore_stack_on_return(Body& body);
// Makes the kernel set the stack pointer first, if any of its functions uses it.
void start_stack(Kernel& kernel, const Linkage& linkage);

}  // namespace warpline::isa
