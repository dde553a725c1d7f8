// Branches, calls, barriers and the like. isa/exec/control.cpp carries them out.
#include "isa/ops/calls.h"
#include "isa/ops/table.h"

namespace warpline::isa {
namespace {

template <Kind kKind>
void bind_kind(Instruction& in) {
  in.kind = kKind;
}

void bind_nothing(Instruction& in) {
  in.execute = [](const Instruction&, Warp&, LaneMask) {};
}

void read_branch(Statement& s) {
  s.expect_arguments(1, 1);
  if (s.arguments[0].token.kind != Token::Kind::Word) s.fail(s.arguments[0], "expected a label");
  s.in.targets = {s.body.scopes.use_label(s.arguments[0].token)};
  s.emit(s.in);
}

void read_indexed_branch(Statement& s) {
  s.expect_arguments(2, 2);
  s.read_operands("u32");
  const TargetList* list = s.body.scopes.find_targets(s.arguments[1].token.text);
  if (!list || list->prototype) s.fail(s.arguments[1], "expected the name of a list of .branchtargets");
  s.body.linkage.count_targets(list->names.size(), s.body.module, s.arguments[1].token.position);
  for (const Token& label : list->names) s.in.targets.push_back(s.body.scopes.use_label(label));
  s.emit(s.in);
}

void read_barrier(Statement& s) {
  const size_t reduces = s.in.has("red");
  const size_t least = 1 + 2 * reduces;
  s.expect_arguments(least + s.in.has("arrive"), least + 1);
  if (reduces) s.in.dst = s.destination(s.arguments[0], s.in.type);
  s.in.src = {s.word(reduces), s.arguments.size() > least ? s.word(reduces + 1) : s.literal(0),
              reduces ? s.source(s.arguments.back(), Type::Pred)[0] : Operand::always()};
  s.emit(s.in);
}

constexpr auto kControlForms = std::to_array<Form>({
    {"bra [uni]", "", Unit::Control, bind_kind<Kind::Branch>, read_branch},
    {"brx.idx [uni]", "", Unit::Control, bind_kind<Kind::Branch>, read_indexed_branch},
    {"call [uni]", "", Unit::Control, bind_kind<Kind::Call>, read_call, effects::kUnknown},
    {"ret [uni]", "", Unit::Control, bind_kind<Kind::Return>, read_return},
    {"exit", "", Unit::Control, bind_kind<Kind::Exit>},
    {"trap", "", Unit::Control, bind_kind<Kind::Trap>, nullptr, effects::kBarrier},
    {"brkpt", "", Unit::Control, bind_kind<Kind::Trap>, nullptr, effects::kBarrier},
    {"nanosleep <u32>", "u32", Unit::Control, bind_kind<Kind::Sleep>, nullptr, effects::kPause},
    {"bar [cta] (sync arrive)", "", Unit::Control, bind_kind<Kind::Barrier>, read_barrier, effects::kBarrier},
    {"bar [cta] red popc <u32>", "", Unit::Control, bind_kind<Kind::Barrier>, read_barrier, effects::kBarrier},
    {"bar [cta] red (and or) <pred>", "", Unit::Control, bind_kind<Kind::Barrier>, read_barrier, effects::kBarrier},
    {"barrier [cta] (sync arrive) [aligned]", "", Unit::Control, bind_kind<Kind::Barrier>, read_barrier,
     effects::kBarrier},
    {"barrier [cta] red popc [aligned] <u32>", "", Unit::Control, bind_kind<Kind::Barrier>, read_barrier,
     effects::kBarrier},
    {"barrier [cta] red (and or) [aligned] <pred>", "", Unit::Control, bind_kind<Kind::Barrier>, read_barrier,
     effects::kBarrier},
    // Launches never overlap, so the grid that a kernel depends on has always finished.
    {"griddepcontrol.wait", "", Unit::Integer, bind_nothing},
    {"griddepcontrol.launch_dependents", "", Unit::Integer, bind_nothing},
    // What is discarded becomes undefined, so it may as well stay.
    {"discard [global] L2", "@ #", Unit::Integer, bind_nothing},
    // No counter of the profiler listens.
    {"pmevent", "#", Unit::Integer, bind_nothing},
    {"pmevent.mask", "#", Unit::Integer, bind_nothing},
    {"nop", "", Unit::Integer, bind_nothing},
});

}  // namespace

Family control_family() { return {"Control and synchronisation", kControlForms}; }

}  // namespace warpline::isa
