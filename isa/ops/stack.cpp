#include "isa/ops/stack.h"

#include <fmt/format.h>

#include "isa/exec/warp.h"
#include "isa/ops/statement.h"
#include "isa/ptx/limits.h"

namespace warpline::isa {
namespace {

constexpr u32 kLeastAlignment = 8;

u32 area_for(Body& body) {
  std::optional<u32>& area = body.linkage.alloca_area;
  if (!area) {
    area = body.place_in_kernel_frame(
        {.position = body.definition.position, .alignment = kLeastAlignment, .bytes = body.linkage.alloca_bytes + 4});
  }
  return *area;
}

Instruction access_stack_pointer(Body& body, Kind kind, Operand word) {
  body.moves_stack_pointer |= kind == Kind::Store;
  return local_access(body.kernel.constants, kind, area_for(body) + body.linkage.alloca_bytes, word);
}

Operand load_stack_pointer(Statement& s) {
  const Operand pointer = s.temporary();
  s.emit(access_stack_pointer(s.body, Kind::Load, pointer));
  return pointer;
}

// d = pointer size_low size_high alignment floor
void allocate_on_stack(const Instruction& in, Warp& warp, LaneMask lanes) {
  for (const u32 lane : Bits(lanes)) {
    const u32 pointer = warp.row(in.src[0])[lane];
    const u64 size = warp.wide(&in.src[1], lane);
    const u32 lowered = static_cast<u32>(pointer - size) & -warp.row(in.src[3])[lane];
    if (size > pointer || lowered < warp.row(in.src[4])[lane]) {
      warp.fault(in, lane,
                 fmt::format("stack overflow: with these {} bytes, alloca needs more than {}", size, in.immediate));
    }
    warp.row(in.dst[0])[lane] = lowered;
  }
}

void bind_alloca(Instruction& in) {
  in.execute = allocate_on_stack;
  in.is_ordered = true;
}

void read_alloca(Statement& s) {
  s.expect_arguments(2, 3);
  const u64 alignment = s.arguments.size() == 3 ? s.number(s.arguments[2], kMaxAlignment) : kLeastAlignment;
  if (!std::has_single_bit(alignment)) s.fail(s.arguments[2], "an alignment must be a power of two");
  const Operands size = s.source(s.arguments[1], s.in.type);
  const Operand pointer = s.temporary();
  s.in.immediate = s.body.linkage.alloca_bytes;
  s.in.dst = {pointer};
  s.in.src = {load_stack_pointer(s), size[0], size.size() > 1 ? size[1] : s.literal(0),
              s.literal(std::max<u64>(alignment, kLeastAlignment)), s.literal(area_for(s.body))};
  s.emit(s.in);
  s.emit(access_stack_pointer(s.body, Kind::Store, pointer));
  s.move(s.destination(s.arguments[0], s.in.type), {pointer, s.literal(0)});
}

void read_stack_save(Statement& s) {
  s.expect_arguments(1, 1);
  s.move(s.destination(s.arguments[0], s.in.type), {load_stack_pointer(s), s.literal(0)});
}

void read_stack_restore(Statement& s) {
  s.expect_arguments(1, 1);
  s.emit(access_stack_pointer(s.body, Kind::Store, s.source(s.arguments[0], s.in.type)[0]));
}

void insert_at_start(Function& function, Instruction in) {
  std::vector<Instruction>& code = function.blocks[0].code;
  if (!code.empty()) in.origin = code[0].origin;
  code.insert(code.begin(), std::move(in));
}

constexpr auto kStackForms = std::to_array<Form>({
    {"alloca <u32 u64>", "", Unit::Integer, bind_alloca, read_alloca},
    {"stacksave <u32 u64>", "", Unit::Memory, nullptr, read_stack_save},
    {"stackrestore <u32 u64>", "", Unit::Memory, nullptr, read_stack_restore},
});

}  // namespace

void restore_stack_on_return(Body& body) {
  if (body.definition.is_kernel) return;
  const Operand saved = body.function.new_register();
  insert_at_start(body.function, access_stack_pointer(body, Kind::Load, saved));
  for (BasicBlock& block : body.function.blocks) {
    if (block.code.empty() || block.code.back().kind != Kind::Return) continue;
    Instruction store = access_stack_pointer(body, Kind::Store, saved);
    store.guard = block.code.back().guard;
    store.origin = block.code.back().origin;
    block.code.insert(block.code.end() - 1, std::move(store));
  }
}

void start_stack(Kernel& kernel, const Linkage& linkage) {
  if (!linkage.alloca_area) return;
  const u32 top = *linkage.alloca_area + linkage.alloca_bytes;
  insert_at_start(kernel.functions[0], local_access(kernel.constants, Kind::Store, top, kernel.constants.literal(top)));
}

Family stack_family() { return {"The stack", kStackForms}; }

}  // namespace warpline::isa
