#include "sim/explain/check/stale_reads.h"

#include <fmt/format.h>

#include "sim/explain/check/byte_masks.h"
#include "sim/explain/text.h"

namespace warpline::explain {
namespace {

using arch::ByteMask;
using arch::kMaxLineBytes;

// Stores are kept apart for this long. A load that took longer is judged only by stores before its issue.
constexpr Cycle kHistoryCycles = 512;

ByteMask differing_bytes(const u8* a, const u8* b, ByteMask among) {
  ByteMask mask = 0;
  if (std::memcmp(a, b, kMaxLineBytes) == 0) return mask;
  for (; among; among &= among - 1) {
    if (const u32 byte = first_byte_of(among); a[byte] != b[byte]) mask |= ByteMask{1} << byte;
  }
  return mask;
}

void copy_masked(u8* to, const u8* from, ByteMask mask) {
  if (mask == ~ByteMask{0}) return void(std::memcpy(to, from, kMaxLineBytes));
  for (; mask; mask &= mask - 1) to[first_byte_of(mask)] = from[first_byte_of(mask)];
}

std::string value_text(const u8* bytes, isa::Type type) {
  u64 bits = 0;
  std::memcpy(&bits, bytes, bytes_of(type));
  if (type == isa::Type::F32) return fmt::to_string(std::bit_cast<float>(static_cast<u32>(bits)));
  if (type == isa::Type::F64) return fmt::to_string(std::bit_cast<double>(bits));
  if (is_signed(type)) return fmt::to_string(sign_extend(bits, bits_of(type)));
  return is_real(type) || (is_untyped(type) && bits > 0xFFFF) ? fmt::format("{:#x}", bits) : fmt::to_string(bits);
}

}  // namespace

void StaleReads::begin_launch(const arch::Occupancy&) {
  const auto known = std::ranges::find(kernels_, program().definition, &isa::KernelInfo::definition);
  kernel_ = known - kernels_.begin();
  if (known == kernels_.end()) kernels_.push_back(program());
}

void StaleReads::end_launch(const arch::LaunchResult&) {
  take_arrivals();
  for (const Read& read : reads_) judge(read);
  reads_.clear();
  while (!recent_writes_.empty()) fold_oldest_write();
}

void StaleReads::settled(Cycle cycle) {
  take_arrivals();
  const Cycle now = run_cycle(cycle);
  for (; !reads_.empty() && reads_.front().cycle < now; reads_.pop_front()) judge(reads_.front());
  while (!recent_writes_.empty() && recent_writes_.front().first + kHistoryCycles < now) fold_oldest_write();
}

void StaleReads::accessed(const arch::AccessEvent& event) {
  if (event.in.kind != isa::Kind::Store) return;
  for_each_global_block(event.access, [&](u64 block, ByteMask bytes) {
    blocks_[block].on_their_way.push_back({bytes, event.warp.core});
  });
}

void StaleReads::written(const arch::WriteEvent& event) {
  const arch::Request& request = event.request;
  const Stamp stamp{event.bytes, run_cycle(event.cycle), request.origin, static_cast<u16>(request.core), kernel_};
  copy_masked(arrivals_.mine().emplace_back(Arrival{request, {stamp}}).write.data.data(), event.data, event.bytes);
}

// One thread has all those of one address, in their order.
void StaleReads::take_arrivals() {
  std::vector<Arrival> all;
  arrivals_.take([&](const std::vector<Arrival>& part) { all.insert(all.end(), part.begin(), part.end()); });
  std::vector<const Arrival*> order;
  order.reserve(all.size());
  for (const Arrival& arrival : all) order.push_back(&arrival);
  std::ranges::stable_sort(
      order, {}, [](const Arrival* each) { return std::pair(each->write.stamp.cycle, each->request.address); });
  for (const Arrival* arrival : order) take_arrival(*arrival);
}

void StaleReads::take_arrival(const Arrival& arrival) {
  const arch::Request& request = arrival.request;
  targets_.forget(request.address, kMaxLineBytes);
  History& history = blocks_[request.address];
  const Write& write = history.recent.emplace_back(arrival.write);
  recent_writes_.emplace_back(write.stamp.cycle, request.address);
  if (request.operation != arch::Operation::Write) return;

  const bool is_write_back = request.origin == isa::kNowhere;  // which carries every earlier store to its bytes
  ByteMask arrived = write.stamp.bytes;
  for (StoreOnItsWay& store : history.on_their_way) {
    if (store.core != request.core && !is_write_back) continue;
    const ByteMask common = store.bytes & arrived;
    store.bytes &= ~common;
    if (!is_write_back) arrived &= ~common;
  }
  std::erase_if(history.on_their_way, [](const StoreOnItsWay& store) { return store.bytes == 0; });
  if (history.on_their_way.empty()) history.on_their_way.shrink_to_fit();
}

void StaleReads::fold_oldest_write() {
  History& history = blocks_[recent_writes_.front().second];
  const Write& write = history.recent.front();
  copy_masked(history.data.data(), write.data.data(), write.stamp.bytes);
  for (Stamp& stamp : history.stamps) stamp.bytes &= ~write.stamp.bytes;
  std::erase_if(history.stamps, [](const Stamp& stamp) { return stamp.bytes == 0; });
  history.stamps.push_back(write.stamp);
  history.recent.pop_front();
  recent_writes_.pop_front();
}

void StaleReads::read(const arch::ReadEvent& event) {
  if (targets_.judge(event, launch(), config(), findings_)) return;
  if (!event.answered_by || *event.answered_by >= arch::Level::L2) return;
  Read& read = reads_.emplace_back(
      Read{run_cycle(event.cycle), run_cycle(event.issued), event.request, *event.answered_by, event.bytes});
  std::memcpy(read.data.data(), event.data, kMaxLineBytes);
}

void StaleReads::host_wrote(u64 address, u64 bytes) {
  targets_.forget(address, bytes);
  host_has_written_ = totals().launches > 0;
  if (address == 0) blocks_.clear();  // all of memory
  if (blocks_.empty()) return;
  for (u64 first = address, end = address + bytes; first < end; first = round_up(first + 1, kMaxLineBytes)) {
    const auto found = blocks_.find(first - first % kMaxLineBytes);
    if (found == blocks_.end()) continue;
    std::vector<Stamp>& stamps = found->second.stamps;
    for (Stamp& stamp : stamps) stamp.bytes &= ~byte_range(first % kMaxLineBytes, end - first);
    std::erase_if(stamps, [](const Stamp& stamp) { return stamp.bytes == 0; });
  }
}

void StaleReads::judge(const Read& read) {
  const auto found = blocks_.find(read.request.address);
  if (found == blocks_.end() && !host_has_written_) return;
  static const History kUnwritten;
  const History& history = found == blocks_.end() ? kUnwritten : found->second;

  // `current` becomes the block as it was when the load issued. Newer bytes are not stale.
  Bytes current = history.data;
  ByteMask suspect = read.bytes, stored = 0, stored_later = 0;
  for (const Stamp& stamp : history.stamps) {
    stored |= stamp.bytes;
    if (stamp.cycle >= read.issued) suspect &= ~stamp.bytes;
  }
  for (const Write& write : history.recent) {
    const ByteMask bytes = write.stamp.bytes;
    if (write.stamp.cycle < read.issued) {
      copy_masked(current.data(), write.data.data(), bytes);
      stored |= bytes;
    } else {
      suspect &= ~bytes | differing_bytes(read.data.data(), write.data.data(), bytes);
      stored_later |= bytes;
    }
  }
  const double sharers = config().cores_sharing(read.level);
  for (const StoreOnItsWay& store : history.on_their_way) {
    if (static_cast<u32>(store.core / sharers) == static_cast<u32>(read.request.core / sharers))
      suspect &= ~store.bytes;
  }
  // Memory itself is current where no kernel has stored.
  const ByteMask from_host = host_has_written_ ? ~stored & ~stored_later : 0;
  if (from_host) copy_masked(current.data(), launch().memory->host(read.request.address), from_host);

  const ByteMask stale = differing_bytes(read.data.data(), current.data(), suspect & (stored | from_host));
  if (!stale) return;
  const u32 byte = first_byte_of(stale);
  const Stamp* writer = nullptr;
  const auto consider = [&](const Stamp& stamp) {
    if (stamp.cycle < read.issued && (stamp.bytes >> byte & 1)) writer = &stamp;
  };
  for (const Stamp& stamp : history.stamps) consider(stamp);
  for (const Write& write : history.recent) consider(write.stamp);
  report(read, byte, current, writer);
}

void StaleReads::report(const Read& read, u32 byte, const Bytes& current, const Stamp* writer) {
  const u32 origin = read.request.origin;
  const u64 other = writer ? join_words(writer->origin, writer->kernel) : ~u64{0};
  findings_.add(Finding::Kind::StaleRead, program(), origin, other, [&](Finding& finding) {
    const auto found = std::ranges::find_if(program().code, [&](const isa::Instruction& in) {
      return in.origin == origin && in.is_access() && !in.is_spill;
    });
    const isa::Instruction* load = found == program().code.end() ? nullptr : &*found;
    const isa::Type type = load && bytes_of(load->type) ? load->type : isa::Type::B32;
    const u32 first = byte - byte % bytes_of(type);
    Bytes newer = read.data;
    copy_masked(newer.data(), current.data(), writer ? writer->bytes : read.bytes);

    const std::string what = describe_byte(launch(), isa::Space::Global, read.request.address + first);
    const std::string when =
        !writer ? "the host had changed it"
        : writer->cycle < run_cycle(0)
            ? "an earlier launch had changed it"
            : fmt::format("a newer one had reached the L2 {} earlier", counted(read.issued - writer->cycle, "cycle"));
    finding.summary = fmt::format("At cycle {} the {} gave an old copy of {}, though {}.", with_commas(read.issued),
                                  label_of(read.level), what, when);

    finding.parties = {
        party_at(program(), origin, "read", fmt::format("core {}", read.request.core)),
        writer ? party_at(kernels_[writer->kernel], writer->origin, "written", fmt::format("core {}", writer->core))
               : Party{"written", "the host"}};
    finding.parties[0].value = value_text(&read.data[first], type);
    finding.parties[1].value = value_text(&newer[first], type);
    finding.cure = cure_for(read, load, writer);
  });
}

std::string StaleReads::cure_for(const Read& read, const isa::Instruction* load, const Stamp* writer) const {
  if (!writer || writer->cycle < run_cycle(0)) {
    return fmt::format(
        "invalidate the {} before this launch (cache_actions: true, {}.between_launches: invalidate), or read past it "
        "with ld.global.cg.",
        label_of(read.level), name_of(read.level));
  }
  if (load && (load->kind == isa::Kind::Texture || load->has("nc"))) {
    return "the read-only path is for data that no thread of the launch writes. Write it in an earlier launch, or drop "
           "the texture, .nc or __restrict__ and read it with ld.volatile or ld.global.cg.";
  }
  return "read past the cache with ld.volatile, ld.relaxed.gpu or ld.global.cg (__ldcg), or empty it first: put a "
         "fence (__threadfence, membar.gl) or an ld.acquire.gpu between seeing the writer's flag and this load.";
}

}  // namespace warpline::explain
