#include "sim/explain/check/missing_waits.h"

#include <fmt/format.h>

#include <utility>

#include "isa/base/errors.h"
#include "isa/exec/mbarrier.h"
#include "isa/ops/warpgroup.h"

namespace warpline::explain {
namespace {

constexpr u32 kClaimBytes = 16;

u32 parity_at(const isa::Block& block, u64 barrier) { return block.shared[barrier + sizeof(u64) - 1] >> 7; }

template <class Groups>
void keep_last(Groups& groups, size_t committed) {
  while (groups.size() > committed + 1) groups.pop_front();
}

template <class Visit>
void for_each_chunk_of(const isa::BulkCopy& copy, bool is_sender, Visit visit) {
  for (const isa::BulkCopy::Run& run : copy.runs) {
    const u32 first = is_sender && copy.route == isa::BulkCopy::Route::Peer ? run.address : run.shared;
    for (u32 at = first - first % kClaimBytes; at < first + run.bytes; at += kClaimBytes) {
      visit(isa::swizzled(at, copy.swizzle) / kClaimBytes);
    }
  }
}

}  // namespace

void MissingWaits::begin_launch(const arch::Occupancy&) {
  blocks_.clear();
  has_operations_ = std::ranges::any_of(program().code, [](const isa::Instruction& in) {
    return in.kind == isa::Kind::Bulk || in.effects.accumulates_late;
  });
}

void MissingWaits::block_began(const arch::BlockEvent& event) {
  if (!has_operations_) return;
  blocks_[event.block.number] = {.chunks = std::vector<Chunk>(divide_up(launch().shared_bytes, kClaimBytes)),
                                 .warps = std::vector<WarpState>(launch().warps_per_block()),
                                 .block = &event.block};
}

void MissingWaits::issued(const arch::IssueEvent& event) {
  if (!has_operations_ || !event.lanes) return;
  BlockState& block = blocks_.at(event.warp.block->number);
  WarpState& warp = block.warps[event.warp.index];
  last_reported_ = nullptr;
  switch (event.in.kind) {
    case isa::Kind::BulkCommit: return void(warp.stores.emplace_back());
    case isa::Kind::BulkWait: return keep_last(warp.stores, event.in.immediate);
    case isa::Kind::ProductCommit:
      ++warp.commits;
      warp.operands.emplace_back();
      return void(warp.products.emplace_back());
    case isa::Kind::ProductWait: return await_products(block, event);
    default: return event.in.effects.accumulates_late ? begin_product(block, event) : check_registers(warp, event);
  }
}

// A warpgroup's first warp holds the operands for all four, and the wait of any of them releases those.
void MissingWaits::await_products(BlockState& state, const arch::IssueEvent& event) {
  WarpState &warp = state.warps[event.warp.index], &first = state.warps[event.warp.index & ~3U];
  keep_last(warp.products, event.in.immediate);
  keep_last(warp.operands, event.in.immediate);
  const s64 unfinished = first.commits - warp.commits + event.in.immediate;
  keep_last(first.operands, std::max<s64>(unfinished, 0));
}

void MissingWaits::begin_product(BlockState& state, const arch::IssueEvent& event) {
  WarpState& warp = state.warps[event.warp.index];
  const Pending product = std::make_shared<Operation>(Operation{Operation::Kind::Product, event.in.origin});
  warp.products.back().push_back(product);
  const Pending& operands = warp.operands.back().emplace_back(std::make_shared<Operation>(*product));
  warp.registers.resize(program().register_rows);
  for (const isa::Operand sum : event.in.dst) warp.registers[sum.index] = product;
  for (const u32 address : isa::operand_chunks(event.in, event.warp)) {
    if (address / kClaimBytes >= state.chunks.size()) return;  // it is about to fault
    Chunk& chunk = state.chunks[address / kClaimBytes];
    check_chunk(chunk, false, event.warp, event.in);
    if (event.warp.index % 4 == 0) chunk.reader = operands;
  }
}

// The compiler's own copies hand a claim on.
void MissingWaits::check_registers(WarpState& state, const arch::IssueEvent& event) {
  if (state.registers.empty()) return;
  const bool is_copy = event.in.is("mov") || event.in.is_spill;
  Pending product;
  isa::for_each_read(event.in, [&](isa::Operand source) {
    if (source.is_register() && !product) product = state.registers[source.index].lock();
  });
  if (product && !is_copy) report(*product, "reads an accumulator", event.warp, event.in);
  for (const isa::Operand result : event.in.dst) {
    if (result.is_register()) state.registers[result.index] = is_copy ? product : nullptr;
  }
}

void MissingWaits::accessed(const arch::AccessEvent& event) {
  if (!has_operations_) return;
  const isa::Block& block = *event.warp.block;
  BlockState& state = blocks_.at(block.number);
  const bool is_load = event.in.kind == isa::Kind::Load, tests_phase = is_load && event.in.name.starts_with("mbarrier");
  for (const u32 lane : Bits(event.access.in(isa::Space::Shared))) {
    const u64 address = event.access.address[lane];
    check_chunk(state.chunks[address / kClaimBytes], !is_load, event.warp, event.in);
    if (!tests_phase) continue;
    const u32 parity = parity_at(block, address);
    if (parity == event.access.data[isa::Mbarrier::kAwaitedRow][lane] >> 31) continue;
    std::erase_if(state.loads, [&](const Pending& load) { return load->barrier == address && load->parity != parity; });
  }
}

void MissingWaits::bulk_copied(const arch::BulkEvent& event) {
  if (event.point != arch::BulkEvent::Point::Issued) return;
  isa::BulkCopy copy = event.copy;
  try {
    if (copy.is_tensor()) copy.follow_map(launch().memory->host(copy.address));
  } catch (const Fault&) {
    return;  // the copy itself will fault, unless a store to its map is still on its way
  }
  const isa::Block& own = *event.warp.block;
  BlockState& sender = blocks_.at(own.number);
  if (copy.route == isa::BulkCopy::Route::Store || copy.route == isa::BulkCopy::Route::Peer) {
    const Pending store = std::make_shared<Operation>(Operation{Operation::Kind::Store, copy.in->origin});
    if (copy.route == isa::BulkCopy::Route::Store) sender.warps[event.warp.index].stores.back().push_back(store);
    for_each_chunk_of(copy, true, [&](u32 chunk) {
      check_chunk(sender.chunks[chunk], false, event.warp, *copy.in);
      sender.chunks[chunk].reader = store;
    });
  }
  for (const u32 rank : Bits(copy.ranks)) {
    const auto receiver = blocks_.find(own.number - own.rank + rank);
    if (receiver == blocks_.end()) continue;
    BlockState& state = receiver->second;
    const Pending& load = state.loads.emplace_back(std::make_shared<Operation>(
        Operation{Operation::Kind::Load, copy.in->origin, copy.barrier, parity_at(*state.block, copy.barrier)}));
    for_each_chunk_of(copy, false, [&](u32 chunk) {
      check_chunk({.reader = state.chunks[chunk].reader}, true, event.warp, *copy.in);
      state.chunks[chunk].writer = load;
    });
  }
}

void MissingWaits::check_chunk(const Chunk& chunk, bool writes, const isa::Warp& warp, const isa::Instruction& in) {
  const char* what = writes ? "writes shared memory" : "reads shared memory";
  if (const Pending writer = chunk.writer.lock()) report(*writer, what, warp, in);
  if (const Pending reader = writes ? chunk.reader.lock() : nullptr) report(*reader, what, warp, in);
}

void MissingWaits::report(const Operation& operation, std::string_view what, const isa::Warp& warp,
                          const isa::Instruction& in) {
  if (std::exchange(last_reported_, &operation) == &operation) return;
  findings_.add(Finding::Kind::MissingWait, program(), in.origin, operation.origin, [&](Finding& finding) {
    constexpr std::array kNames{"bulk load", "bulk store", "wgmma"};
    constexpr std::array kCures{"wait for the phase of the copy's mbarrier (mbarrier.try_wait) first.",
                                "commit the store, and wait for its group (cp.async.bulk.wait_group.read) first.",
                                "commit the product, and wait for its group (wgmma.wait_group) first."};
    const auto kind = static_cast<size_t>(operation.kind);
    const isa::Dim3 id = warp.block->id;
    finding.summary = fmt::format("In block ({},{},{}), a warp {} that a {} may still be using.", id.x, id.y, id.z,
                                  what, kNames[kind]);
    finding.parties = {party_at(program(), in.origin, "used", fmt::format("warp {}", warp.index)),
                       party_at(program(), operation.origin, "held", fmt::format("a {}", kNames[kind]))};
    finding.cure = kCures[kind];
  });
}

}  // namespace warpline::explain
