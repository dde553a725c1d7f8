// cp.async, and the mbarrier objects in shared memory that threads wait on.
#include <fmt/format.h>

#include "isa/exec/access.h"
#include "isa/ops/lanewise.h"
#include "isa/ops/make.h"
#include "isa/ops/memory.h"

namespace warpline::isa {
namespace {

void gather_copy(const Instruction& in, Warp& warp, Access& access) {
  const Row &targets = warp.row(in.src[2]), &sizes = warp.row(in.src[3]);
  const u32 limit = warp.launch->shared_bytes;
  access.data[Access::kCopyTarget] = targets;
  for (const u32 lane : Bits(access.active)) {
    if ((targets[lane] & (in.bytes - 1)) || u64{targets[lane]} + in.bytes > limit) {
      check_address({.kind = Kind::Store, .origin = in.origin, .bytes = in.bytes}, warp, lane, Space::Shared,
                    targets[lane], in.bytes);
    }
    access.data[Access::kCopySize][lane] = std::min<u32>(sizes[lane], in.bytes);
    if (sizes[lane] == 0) access.in(Space::Global) &= ~kLaneBit[lane];
  }
}

// What was not read from memory is filled with zeros.
void deliver_copy(const Instruction& in, Warp& warp, Access& access) {
  for (const u32 lane : Bits(access.active)) {
    u8* target = &warp.block->shared[access.data[Access::kCopyTarget][lane]];
    for (size_t word = 0; word < in.bytes / 4U; ++word) std::memcpy(target + 4 * word, &access.data[word][lane], 4);
    if (const u32 size = access.data[Access::kCopySize][lane]; size < in.bytes)
      std::memset(target + size, 0, in.bytes - size);
  }
}

void bind_copy(Instruction& in) {
  in.kind = Kind::Copy;
  in.space = Space::Global;
  in.gather = gather_copy;
  in.deliver = deliver_copy;
}

void read_copy(Statement& s) {
  const bool is_partial = s.arguments.size() > 3U + s.in.has("L2::cache_hint");
  const Operands policy = cache_policy(s, 3 + is_partial);
  s.in.bytes = s.number(s.arguments[2], 16);
  if (s.in.bytes != 16 && (s.in.has("cg") || (s.in.bytes != 4 && s.in.bytes != 8))) {
    s.fail(s.arguments[2], "cp.async.ca copies 4, 8 or 16 bytes, and cp.async.cg 16");
  }
  Space shared = Space::Shared;
  const Statement::Address target = s.address(s.arguments[0], shared);
  s.set_address(s.in, s.arguments[1]);
  s.in.src.push_back(target.offset ? s.compute("add.u32", {target.low, s.literal(target.offset)}) : target.low);
  Operand size = s.literal(s.in.bytes);
  if (is_partial) {
    const Argument& given = s.arguments[3];
    size = given.reg.type == Type::Pred ? s.compute("selp.b32", {s.literal(0), size, given.reg.words[0]}) : s.word(3);
  }
  s.in.src.push_back(size);
  append(s.in.src, policy);
  s.emit(s.in);
}

void bind_commit(Instruction& in) { in.kind = Kind::CopyCommit; }
void bind_wait(Instruction& in) { in.kind = Kind::CopyWait; }

void wait_for_all_copies(Statement& s) {
  s.emit("cp.async.commit_group", {}, {});
  s.emit("cp.async.wait_group", {}, {});
}

void read_wait_all(Statement& s) {
  s.expect_arguments(0, 0);
  wait_for_all_copies(s);
}

// An mbarrier's low word counts the arrivals that are still due. Its high word holds how many each phase expects,
// and in the top bit the parity of the phase.
u64 arrive(const Instruction& in, Space, u64 state, u64 count, u64) {
  u32 pending = state - count, high = state >> 32;
  if (in.is("mbarrier.arrive_drop")) high -= count;
  if (pending == 0) {
    high ^= kSignBit;
    pending = high & ~kSignBit;
  }
  return join_words(pending, high);
}

// A plain access to the mbarrier that an argument points to.
Instruction access_barrier(Statement& s, std::string_view opcode, size_t address, Operands dst, Operands src) {
  Instruction access =
      make(fmt::format(fmt::runtime(opcode), s.in.has("shared") ? ".shared" : ""), std::move(dst), std::move(src));
  s.set_address(access, s.arguments[address]);
  return access;
}

void emit_arrival(Statement& s, size_t address, Operands state, Operand count) {
  Instruction arrival =
      access_barrier(s, "atom.release.cta{}.add.u64", address, std::move(state), {count, s.literal(0)});
  arrival.name = s.in.name;
  arrival.update = arrive;
  s.emit(std::move(arrival));
}

void read_barrier_init(Statement& s) {
  s.expect_arguments(2, 2);
  s.emit(access_barrier(s, "st.volatile{}.b64", 0, {}, {s.word(1), s.word(1)}));
}

void read_barrier_end(Statement& s) {
  s.expect_arguments(1, 1);
  s.emit(access_barrier(s, "st.volatile{}.b64", 0, {}, {s.literal(0), s.literal(0)}));
}

void read_arrival(Statement& s) {
  s.expect_arguments(2, 3);
  emit_arrival(s, 1, s.destination(s.arguments[0], Type::B64), s.arguments.size() == 3 ? s.word(2) : s.literal(1));
}

// Without .noinc the instruction adds one to the arrivals that are due, which its own arrival then cancels.
void read_copy_arrival(Statement& s) {
  s.expect_arguments(1, 1);
  wait_for_all_copies(s);
  if (s.in.has("noinc")) emit_arrival(s, 0, {}, s.literal(1));
}

void read_phase_test(Statement& s) {
  s.expect_arguments(3, s.in.is("mbarrier.try_wait") ? 4 : 3);
  const Operands now{s.temporary(), s.temporary()};
  s.emit(access_barrier(s, "ld.acquire.cta{}.b64", 1, now, {}));
  const Operand then =
      s.in.has("parity") ? s.compute("shl.b32", {s.word(2), s.literal(31)}) : s.source(s.arguments[2], Type::B64)[1];
  s.emit("setp.lt.s32", s.destination(s.arguments[0], Type::Pred),
         {s.compute("xor.b32", {now[1], then}), s.literal(0), Operand::always()});
}

void read_pending_count(Statement& s) {
  s.expect_arguments(2, 2);
  s.read_operands("u32 = b64");
  s.move(s.in.dst, s.in.src);
}

constexpr Effects kCopy{.reads = region::kGlobal, .writes = region::kShared | region::kGroups};

constexpr auto kAsynchronousForms = std::to_array<Form>({
    {"cp.async (ca cg) shared global [L2::cache_hint] [L2::64B L2::128B L2::256B]", "", Unit::Memory, bind_copy,
     read_copy, kCopy},
    {"cp.async.commit_group", "", Unit::Control, bind_commit, nullptr, effects::kBarrier},
    {"cp.async.wait_group", "#", Unit::Control, bind_wait, nullptr, effects::kBarrier},
    {"cp.async.wait_all", "", Unit::Control, nullptr, read_wait_all},
    {"cp.async.mbarrier.arrive [noinc] [shared] <b64>", "", Unit::Shared, nullptr, read_copy_arrival},
    {"mbarrier.init [shared] <b64>", "", Unit::Shared, nullptr, read_barrier_init},
    {"mbarrier.inval [shared] <b64>", "", Unit::Shared, nullptr, read_barrier_end},
    {"mbarrier.arrive [noComplete] [release relaxed] [cta] [shared] <b64>", "", Unit::Shared, nullptr, read_arrival},
    {"mbarrier.arrive_drop [noComplete] [release relaxed] [cta] [shared] <b64>", "", Unit::Shared, nullptr,
     read_arrival},
    {"mbarrier.test_wait [parity] [acquire relaxed] [cta] [shared] <b64>", "", Unit::Shared, nullptr, read_phase_test},
    {"mbarrier.try_wait [parity] [acquire relaxed] [cta] [shared] <b64>", "", Unit::Shared, nullptr, read_phase_test},
    {"mbarrier.pending_count <b64>", "", Unit::Integer, nullptr, read_pending_count},
});

}  // namespace

Family asynchronous_family() { return {"Asynchronous copies and barriers", kAsynchronousForms}; }

}  // namespace warpline::isa
