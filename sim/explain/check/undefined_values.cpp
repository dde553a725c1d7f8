#include "sim/explain/check/undefined_values.h"

#include <utility>

#include <fmt/format.h>

#include "isa/exec/bulk_copy.h"
#include "isa/exec/cluster.h"
#include "sim/explain/check/variable_bounds.h"
#include "sim/explain/text.h"

namespace warpline::explain {
namespace {

using isa::Space;

template <class Visit>
void for_each_lane(const isa::Access& access, Visit visit) {
  for (const Space space : {Space::Global, Space::Shared, Space::Local}) {
    for (const u32 lane : Bits(access.in(space))) visit(lane, space);
  }
}

// An access whose data are the undefined bits of another's.
struct Masks : isa::Access {
  explicit Masks(const isa::Access& access) : isa::Access(access) { data = rows.data(); }

  u8 byte(u32 lane, u32 offset) const { return rows[offset / 4][lane] >> offset % 4 * 8; }
  void add(u32 lane, u32 offset, u32 bits) { rows[offset / 4][lane] |= bits << offset % 4 * 8; }

  std::array<Row, kMaxWords> rows{};
};

}  // namespace

void UndefinedValues::begin_launch(const arch::Occupancy&) {
  blocks_.clear();
  bad_loads_.clear();
  const auto [entry, is_new] = variables_by_kernel_.try_emplace(program().definition);
  if (is_new) entry->second = intended_variables(program());
  variables_ = &entry->second;
}

void UndefinedValues::block_began(const arch::BlockEvent& event) {
  BlockState& block = blocks_[event.block.number];
  block.of_warps.resize(launch().warps_per_block());
  if (!is_pass()) block.shared.undefine(0, launch().shared_bytes);
  // Not the slots for spills, which the compiler may reload in lanes that never filled them.
  for (u32 thread = 0; program().declared_local_bytes && thread < launch().block.volume(); ++thread) {
    const auto [shadow, first] = locate(*event.block.warps[thread / kWarpLanes], thread % kWarpLanes, Space::Local, 0);
    shadow.undefine(first, program().declared_local_bytes);
  }
}

std::pair<MemoryShadow&, u64> UndefinedValues::locate(const isa::Warp& warp, u32 lane, Space space, u64 address) {
  if (space == Space::Global) return {global_, address};
  BlockState& block = blocks_.at(warp.block->number);
  if (space == Space::Shared) return {block.shared, address};
  const u64 stride = round_up(program().local_bytes, 4 * isa::Access::kMaxWords);
  return {block.local, (warp.index * kWarpLanes + lane) * stride + address};
}

RegisterShadow& UndefinedValues::registers_of(const isa::Warp& warp) {
  std::unique_ptr<RegisterShadow>& shadow = blocks_.at(warp.block->number).of_warps[warp.index];
  if (!shadow) shadow = std::make_unique<RegisterShadow>(program());
  return *shadow;
}

void UndefinedValues::issued(const arch::IssueEvent& event) {
  for (const u32 lane : Bits(event.in.kind == isa::Kind::Bulk ? event.lanes : 0)) copy_in_bulk(event, lane);
  if (event.in.is("check")) check_index(event);
  RegisterShadow* registers = blocks_.at(event.warp.block->number).of_warps[event.warp.index].get();
  if (!registers) return;
  const isa::Instruction& in = event.in;
  // A guarded computation or load is a selection, whose result is undefined in its turn.
  if (in.dst.empty() || in.kind == isa::Kind::Atomic)
    require_defined(in, event.warp, in.guard, event.warp.flow.active(), "decides a branch");
  if (in.is_access() && in.kind != isa::Kind::Prefetch) {
    const size_t words = in.space == Space::Global || in.space == Space::Generic ? 2 : 1;
    for (size_t i = 0; i < words; ++i) require_defined(in, event.warp, in.src[i], event.lanes, "is used as an address");
  }
  if (in.kind == isa::Kind::Branch && !in.src.empty())
    require_defined(in, event.warp, in.src[0], event.lanes, "decides a branch");
  // An atomic may overwrite its operand, which is still needed.
  if (in.kind != isa::Kind::Atomic) registers->propagate(in, event.warp, event.lanes);
}

// Lowering keeps a small local array in registers, and leaves this of each access with an index.
void UndefinedValues::check_index(const arch::IssueEvent& event) {
  for (const u32 lane : Bits(event.lanes)) {
    const u32 address = event.warp.row(event.in.src[0])[lane] + event.in.immediate;
    if (!overruns(event.in, Space::Local, address)) continue;
    const u32 thread = event.warp.index * kWarpLanes + lane;
    return report({event.in.origin, event.warp.block->number, thread, Space::Local, address, true}, "", nullptr);
  }
}

void UndefinedValues::accessed(const arch::AccessEvent& event) {
  const isa::Kind kind = event.in.kind;
  if (kind == isa::Kind::Load) load(event);
  if (kind == isa::Kind::Store) store(event);
  if (kind == isa::Kind::Atomic)
    for_each_lane(event.access, [&](u32 lane, Space space) { update(event, lane, space); });
  for (const u32 lane : Bits(kind == isa::Kind::Copy ? event.access.active : 0)) copy(event, lane);
  for (const u32 lane : Bits(kind == isa::Kind::Load ? 0 : event.access.remote)) {
    const u32 address = event.access.address[lane];
    define_in_cluster(*event.warp.block, rank_in(address, *event.warp.block), isa::offset_in_block(address),
                      event.access.bytes);
  }
}

void UndefinedValues::define_in_cluster(const isa::Block& own, u32 rank, u32 address, u32 bytes) {
  if (const auto target = blocks_.find(own.number - own.rank + rank); target != blocks_.end())
    target->second.shared.define(address, bytes);
}

void UndefinedValues::copy_in_bulk(const arch::IssueEvent& event, u32 lane) {
  using Route = isa::BulkCopy::Route;
  isa::BulkCopy copy(event.in, event.warp, lane);
  if (copy.route != Route::Load && copy.route != Route::Store && copy.route != Route::Peer) return;
  if (copy.is_tensor()) copy.follow_map(launch().memory->host(copy.address));
  for (const isa::BulkCopy::Run& run : copy.runs) {
    if (copy.route == Route::Store && !run.is_outside()) global_.define(run.address, run.bytes);
    // A swizzle moves bytes within its width.
    const u32 unit = std::max(copy.swizzle, 1U), first = run.shared / unit * unit;
    for (const u32 rank : Bits(copy.route == Route::Store ? 0 : copy.ranks))
      define_in_cluster(*event.warp.block, rank, first, round_up(run.shared + run.bytes, unit) - first);
  }
}

// Lowering may have merged it with a neighbour in another variable, so it overruns only if it lies wholly outside.
bool UndefinedValues::overruns(const isa::Instruction& in, Space space, u64 address) const {
  if (in.is_spill || in.origin >= variables_->size()) return false;
  const std::optional<isa::NamedVariable>& variable = (*variables_)[in.origin];
  return variable && variable->space == space &&
         (address + (in.is_access() ? in.bytes : 4) <= variable->address ||
          address >= variable->address + variable->bytes);
}

void UndefinedValues::load(const arch::AccessEvent& event) {
  const isa::Access& access = event.access;
  std::optional<Masks> masks;
  std::optional<RegisterShadow::Cause> cause;
  for_each_lane(access, [&](u32 lane, Space space) {
    const auto [shadow, address] = locate(event.warp, lane, space, access.address[lane]);
    const bool is_overrun = overruns(event.in, space, access.address[lane]);
    if (!is_overrun && !shadow.may_be_undefined(address)) return;
    const u8* bits = shadow.at(address);
    for (u32 offset = 0; offset < access.bytes; ++offset) {
      if (!is_overrun && !bits[offset]) continue;
      (masks ? *masks : masks.emplace(access)).add(lane, offset, is_overrun ? 0xFF : bits[offset]);
      if (cause && !cause->may_be_padding) continue;
      const bool is_padding = !is_overrun && may_be_padding(event, lane, space, offset);
      if (!cause || !is_padding) cause = {remember(event, lane, space, offset), is_padding};
    }
  });
  if (cause && (event.in.is("ld") || event.in.is("ldu") || event.in.is("ldmatrix")))
    registers_of(event.warp).load(event.in, *masks, *cause);
}

// Padding follows a field that has a value, in an aligned group of bytes that one thread copies.
bool UndefinedValues::may_be_padding(const arch::AccessEvent& event, u32 lane, Space space, u32 offset) {
  const isa::Access& access = event.access;
  for (const u64 group : {2, 4, 8, 16}) {
    const u64 start = (access.address[lane] + offset) / group * group;
    const auto [shadow, address] = locate(event.warp, lane, space, start);
    if (*shadow.at(address)) continue;
    bool is_another_lane = false;
    for (const u32 other : Bits(space == Space::Local ? 0 : access.in(space)))
      is_another_lane |= access.address[other] != access.address[lane] && start - access.address[other] < access.bytes;
    return !is_another_lane;
  }
  return false;
}

void UndefinedValues::store(const arch::AccessEvent& event) {
  const isa::Instruction& in = event.in;
  const isa::Access& access = event.access;
  BlockState& block = blocks_.at(event.warp.block->number);
  RegisterShadow* registers = block.of_warps[event.warp.index].get();
  std::optional<Masks> masks;
  u32 first_load = 0;
  for (size_t i = 2; registers && in.is("st") && i < in.src.size(); ++i) {
    if (!registers->undefined_lanes(in.src[i], access.active)) continue;
    first_load = registers->cause_of(in.src[i]).load;
    if (!registers->cause_of(in.src[i]).may_be_padding)
      require_defined(in, event.warp, in.src[i], access.in(Space::Global), "is stored to global memory");
    masks.emplace(access);
  }
  if (masks) registers->store(in, *masks);
  bool has_overrun = false;
  for_each_lane(access, [&](u32 lane, Space space) {
    if (overruns(in, space, access.address[lane]) && !std::exchange(has_overrun, true))
      report(bad_access(event, lane, space, 0), "", nullptr);
    const auto [shadow, address] = locate(event.warp, lane, space, access.address[lane]);
    if (!masks && !shadow.may_be_undefined(address)) return;
    u8* bits = shadow.at(address);
    for (u32 offset = 0; offset < access.bytes; ++offset) {
      bits[offset] = masks ? masks->byte(lane, offset) : 0;
      if (bits[offset] && space != Space::Global) block.first_loads[{&shadow, (address + offset) / 4}] = first_load;
    }
  });
}

void UndefinedValues::update(const arch::AccessEvent& event, u32 lane, Space space) {
  const isa::Instruction& in = event.in;
  if (overruns(in, space, event.access.address[lane])) report(bad_access(event, lane, space, 0), "", nullptr);
  const auto [shadow, address] = locate(event.warp, lane, space, event.access.address[lane]);
  RegisterShadow* registers = blocks_.at(event.warp.block->number).of_warps[event.warp.index].get();
  if (!registers && !shadow.may_be_undefined(address)) return;
  // Only atom and red have their operand there. An mbarrier's state is opaque.
  const bool is_plain = in.is("atom") || in.is("red");
  for (u32 word = 0; word * 4 < in.bytes; ++word) {
    const u32 bytes = std::min<u32>(in.bytes, 4);
    const isa::Operand operand = is_plain && 2 + word < in.src.size() ? in.src[2 + word] : isa::Operand::always();
    if (registers && space == Space::Global)
      require_defined(in, event.warp, operand, kLaneBit[lane], "is stored to global memory");
    u32 old = 0, undefined = registers ? registers->undefined_bits(operand, lane) : 0;
    u8* bits = shadow.at(address + 4 * word);
    if (is_plain) std::memcpy(&old, bits, bytes);
    if (old && (in.has("and") || in.has("or"))) {
      undefined |= old & (event.warp.row(operand)[lane] ^ all_if(in.has("or")));
    } else if (old && !in.has("exch") && space == Space::Global) {
      report(bad_access(event, lane, space, 4 * word), "", nullptr);
      old = 0;
    } else if (old && !in.has("exch")) {
      undefined = ~0U;
    }
    std::memcpy(bits, &undefined, bytes);
    if (word >= in.dst.size() || (!registers && !old)) continue;
    Row result{};
    result[lane] = old;
    registers_of(event.warp)
        .set(in.dst[word], result, kLaneBit[lane], {old ? remember(event, lane, space, 4 * word) : 0});
  }
}

void UndefinedValues::copy(const arch::AccessEvent& event, u32 lane) {
  const isa::Access& access = event.access;
  u8* bits = blocks_.at(event.warp.block->number).shared.at(access.data[isa::Access::kCopyTarget][lane]);
  std::fill_n(bits, access.bytes, 0);
  if (global_.may_be_undefined(access.address[lane]))
    std::copy_n(global_.at(access.address[lane]), std::min(access.bytes, access.data[isa::Access::kCopySize][lane]),
                bits);
}

UndefinedValues::BadAccess UndefinedValues::bad_access(const arch::AccessEvent& event, u32 lane, Space space,
                                                       u32 offset) const {
  const u64 address = event.access.address[lane];
  return {event.in.origin, event.warp.block->number, event.warp.index * kWarpLanes + lane,
          space,           address + offset,         overruns(event.in, space, address)};
}

u32 UndefinedValues::remember(const arch::AccessEvent& event, u32 lane, Space space, u32 offset) {
  const BadAccess access = bad_access(event, lane, space, offset);
  const auto [shadow, address] = locate(event.warp, lane, space, access.address);
  const auto& first_loads = blocks_.at(access.block).first_loads;
  const auto earlier = first_loads.find({&shadow, address / 4});
  if (earlier != first_loads.end() && !access.is_overrun) return earlier->second;
  return bad_loads_.try_emplace(2 * access.origin + access.is_overrun, access).first->first;
}

void UndefinedValues::require_defined(const isa::Instruction& in, const isa::Warp& warp, isa::Operand operand,
                                      LaneMask lanes, std::string_view use) {
  RegisterShadow& registers = registers_of(warp);
  const LaneMask undefined = registers.undefined_lanes(operand, lanes);
  if (!undefined) return;
  const u32 thread = warp.index * kWarpLanes + std::countr_zero(undefined);
  report(bad_loads_.at(registers.cause_of(operand).load), use,
         [&] { return party_at(program(), in.origin, "used", thread_name(launch(), warp.block->number, thread)); });
  registers.set(operand, {}, undefined, {});  // all that follows from it would be reported too
}

void UndefinedValues::report(const BadAccess& access, std::string_view use, const std::function<Party()>& user) {
  const Finding::Kind kind = access.is_overrun ? Finding::Kind::Overrun : Finding::Kind::UninitialisedRead;
  findings_.add(kind, program(), access.origin, 0, [&](Finding& finding) {
    const std::string effect = use.empty() ? "" : fmt::format(", and what the load gave {}", use);
    finding.parties = {party_at(program(), access.origin,
                                program().origins[access.origin].opcode.starts_with("st") ? "written" : "read",
                                thread_name(launch(), access.block, access.thread))};
    if (user) finding.parties.push_back(user());
    if (access.is_overrun) {
      const isa::NamedVariable& variable = *(*variables_)[access.origin];
      finding.summary = fmt::format("The access is at byte {} of {} variable '{}', which has {}{}.",
                                    static_cast<s64>(access.address - variable.address), name_of(access.space),
                                    one_line(isa::demangle(variable.name)), counted(variable.bytes, "byte"), effect);
      finding.cure = "keep the index inside the array. The GPU does not notice, and uses whatever lies beside it.";
      return;
    }
    finding.summary = fmt::format("Nothing had given a value to {}{}.",
                                  describe_byte(launch(), access.space, access.address), effect);
    finding.cure =
        access.space == Space::Shared
            ? "write it first, and pass a barrier: a block finds in shared memory whatever the last one left."
        : access.space == Space::Global ? "write it first, or use cudaMemset: cudaMalloc does not clear memory."
                                        : "write it first: a thread's arrays start with any values.";
  });
}

}  // namespace warpline::explain
