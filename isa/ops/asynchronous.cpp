// cp.async, and the groups that its copies are waited for in.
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

void read_wait_all(Statement& s) {
  s.expect_arguments(0, 0);
  s.emit("cp.async.commit_group", {}, {});
  s.emit("cp.async.wait_group", {}, {});
}

// The arrival is .async: it takes place once the thread's earlier copies have ended. Without .noinc, one more is first
// made due.
void read_copy_arrival(Statement& s) {
  s.expect_arguments(1, 1);
  const auto arrival = [&](s32 count) {
    Instruction in = make(s.in.has("shared") ? "mbarrier.arrive.shared.b64" : "mbarrier.arrive.b64", {},
                          {s.literal(static_cast<u32>(count)), s.literal(0)});
    s.set_address(in, s.arguments[0]);
    return in;
  };
  if (!s.in.has("noinc")) s.emit(arrival(-1));
  Instruction later = arrival(1);
  later.add("async");
  s.emit(std::move(later));
}

constexpr Effects kCopy{.reads = region::kGlobal, .writes = region::kShared | region::kGroups};

constexpr auto kAsynchronousForms = std::to_array<Form>({
    {"cp.async (ca cg) shared global [L2::cache_hint] [L2::64B L2::128B L2::256B]", "", Unit::Memory, bind_copy,
     read_copy, kCopy},
    {"cp.async.commit_group", "", Unit::Control, bind_commit, nullptr, effects::kBarrier},
    {"cp.async.wait_group", "#", Unit::Control, bind_wait, nullptr, effects::kBarrier},
    {"cp.async.wait_all", "", Unit::Control, nullptr, read_wait_all},
    {"cp.async.mbarrier.arrive [noinc] [shared] <b64>", "", Unit::Shared, nullptr, read_copy_arrival},
});

}  // namespace

Family asynchronous_family() { return {"Asynchronous copies", kAsynchronousForms}; }

}  // namespace warpline::isa
