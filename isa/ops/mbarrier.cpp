// The mbarrier objects in shared memory, which count arrivals and bytes and which threads wait on.
#include "isa/exec/mbarrier.h"

#include "isa/exec/access.h"
#include "isa/ops/make.h"
#include "isa/ops/memory.h"

namespace warpline::isa {
namespace {

// An update's operand has the arrivals in its low word, and a number of bytes in its high one.
u64 arrive(const Instruction&, Space, u64 state, u64 operand, u64) {
  return Mbarrier(state).after(operand, operand >> 32);
}

u64 arrive_and_drop(const Instruction&, Space, u64 state, u64 operand, u64) {
  Mbarrier barrier(state);
  barrier.drop(operand);
  return barrier.after(operand, operand >> 32);
}

u64 complete_bytes(const Instruction&, Space, u64 state, u64 operand, u64) {
  return Mbarrier(state).after(0, -(operand >> 32));
}

void add_default_scope(Instruction& in) {
  if (!in.has("cluster")) in.add("cta");
}

template <Update kUpdate>
void bind_update(Instruction& in) {
  bind_atomic(in);
  in.update = kUpdate;
  add_default_scope(in);
}

template <Update kUpdate>
void bind_arrival(Instruction& in) {
  bind_update<kUpdate>(in);
  if (!in.has("relaxed")) in.add("release");
}

void read_arrival(Statement& s) {
  s.expect_arguments(s.in.has("expect_tx") || s.in.has("noComplete") ? 3 : 2, 3);
  if (s.arguments[0].kind != Argument::Kind::Sink) s.in.dst = s.destination(s.arguments[0], Type::B64);
  const Operand given = s.arguments.size() == 3 ? s.word(2) : s.literal(1);
  s.in.src = s.in.has("expect_tx") ? Operands{s.literal(1), given} : Operands{given, s.literal(0)};
  s.set_address(s.in, s.arguments[1]);
  s.emit(s.in);
}

void read_byte_count(Statement& s) {
  s.expect_arguments(2, 2);
  s.in.src = {s.literal(0), s.word(1)};
  s.set_address(s.in, s.arguments[0]);
  s.emit(s.in);
}

void read_setting(Statement& s) {
  const size_t has_count = s.in.is("mbarrier.init");
  s.expect_arguments(1 + has_count, 1 + has_count);
  const Operand count = has_count ? s.word(1) : s.literal(0);
  Instruction store = make(s.in.has("shared") ? "st.volatile.shared.b64" : "st.volatile.b64", {}, {count, count});
  s.set_address(store, s.arguments[0]);
  s.emit(std::move(store));
}

void gather_phase(const Instruction& in, Warp& warp, Access& access) {
  const Row& given = warp.row(in.src[2]);
  for (u32 lane = 0; lane < kWarpLanes; ++lane) {
    access.data[Mbarrier::kAwaitedRow][lane] = in.has("parity") ? given[lane] << 31 : given[lane];
  }
}

void deliver_phase(const Instruction& in, Warp& warp, Access& access) {
  warp.set_predicate(in.dst[0], lanes_past_phase(access), access.active);
}

void bind_phase_test(Instruction& in) {
  bind_access(in, Kind::Load);
  in.gather = gather_phase;
  in.deliver = deliver_phase;
  if (!in.has("relaxed")) in.add("acquire");
  add_default_scope(in);
}

// The last source of a try_wait may be how many nanoseconds it can be suspended for.
void read_phase_test(Statement& s) {
  s.expect_arguments(3, s.in.is("mbarrier.try_wait") ? 4 : 3);
  s.in.dst = s.destination(s.arguments[0], Type::Pred);
  s.in.src = {s.in.has("parity") ? s.word(2) : s.source(s.arguments[2], Type::B64)[1]};
  if (s.arguments.size() == 4) s.in.src.push_back(s.word(3));
  s.set_address(s.in, s.arguments[1]);
  s.emit(s.in);
}

void read_pending_count(Statement& s) {
  s.expect_arguments(2, 2);
  s.read_operands("u32 = b64");
  s.emit("and.b32", s.in.dst, {s.in.src[0], s.literal(Mbarrier::kCountMask)});
}

constexpr Effects kPhaseTest{.reads = region::kAddressed, .polls = true};

constexpr auto kMbarrierForms = std::to_array<Form>({
    {"mbarrier.init [shared] <b64>", "", Unit::Shared, nullptr, read_setting},
    {"mbarrier.inval [shared] <b64>", "", Unit::Shared, nullptr, read_setting},
    {"mbarrier.arrive [noComplete expect_tx] [release relaxed] [cta cluster] [shared shared::cluster] <b64>", "",
     Unit::Shared, bind_arrival<arrive>, read_arrival, effects::kUpdate},
    {"mbarrier.arrive_drop [noComplete expect_tx] [release relaxed] [cta cluster] [shared shared::cluster] <b64>", "",
     Unit::Shared, bind_arrival<arrive_and_drop>, read_arrival, effects::kUpdate},
    {"mbarrier.expect_tx [relaxed] [cta cluster] [shared shared::cluster] <b64>", "", Unit::Shared, bind_update<arrive>,
     read_byte_count, effects::kUpdate},
    {"mbarrier.complete_tx [relaxed] [cta cluster] [shared shared::cluster] <b64>", "", Unit::Shared,
     bind_update<complete_bytes>, read_byte_count, effects::kUpdate},
    {"mbarrier.test_wait [parity] [acquire relaxed] [cta cluster] [shared] <b64>", "", Unit::Shared, bind_phase_test,
     read_phase_test, kPhaseTest},
    {"mbarrier.try_wait [parity] [acquire relaxed] [cta cluster] [shared] <b64>", "", Unit::Shared, bind_phase_test,
     read_phase_test, kPhaseTest},
    {"mbarrier.pending_count <b64>", "", Unit::Integer, nullptr, read_pending_count},
});

}  // namespace

Family mbarrier_family() { return {"Barriers in shared memory", kMbarrierForms}; }

}  // namespace warpline::isa
