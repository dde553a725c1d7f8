// The one cache class: L1, texture, constant, instruction, mid-level, L2 slice and L3. It holds real bytes.
//
//   read    hit: answered from the line. Miss: waits on the line, which fetches what is neither present nor pending.
//   write   merged into the line; then kept (write-back), or passed down (write-through), or the line is dropped.
//   atomic  executed by the address's home slice of the L2. Any other cache drops its line and passes it down.
#pragma once

#include "arch/base/island.h"
#include "arch/memory/address_map.h"
#include "arch/memory/line_store.h"

namespace warpline::arch {

class Cache : public Module, public MemoryPort, private Requester {
 public:
  struct Role {
    const GpuConfig& gpu;
    isa::GlobalMemory& memory;
    Level level;
    u32 instance = 0;
    const AddressMap* map = nullptr;  // beyond the crossbar
  };

  Cache(const sc_core::sc_module_name& name, Island& island, const Role& role);

  MemoryOutput lower{"lower"};
  // For an L2 in two partitions: the way to the twin slice, and that slice, which is told when its copy must go.
  sc_core::sc_port<MemoryPort, 1, sc_core::SC_ZERO_OR_MORE_BOUND> to_twin{"to_twin"};
  Cache* twin = nullptr;

  Cycle offer(Packet& packet) override;
  void expect_request(u64 address, Warming stage) override;
  Level level() const { return level_; }
  // Makes every line stale but those of local memory.
  void invalidate();

  // The rest is for the host, between windows or launches, and takes no time.
  void resize(u64 bytes);
  void before_launch(bool cache_actions);
  // Copies the dirty bytes of these addresses' blocks to memory, and with `drop` forgets the lines.
  void publish(u64 address, u64 bytes, bool drop);
  // Fills the lines of these addresses from memory, as far as they fit.
  void preload(u64 address, u64 bytes);
  // Reads every line again from memory, which is newer.
  void reload();
  // This byte, if it is dirty here or on its way down from here.
  std::optional<u8> peek(u64 address);

 private:
  // Where an address is, or would be.
  struct Lookup {
    u32 set, tag;
    bool is_home;
    Line* line;
  };
  struct OwnPacket : Packet {
    bool is_for_copy = false;
    u64 serial = 0;  // while it is a write-back in flight
  };

  void tick() override;
  void expect_answer(const Packet& packet, u32 depth, Warming stage) override;
  void receive(const Message& message) override;
  void complete(Packet& packet, Island& here, Cycle at) override;

  Lookup locate(u64 address) const;
  Lookup look_up(u64 address);
  Lookup look_up(const Packet& packet) { return look_up(packet.first_address()); }
  bool goes_around(const Packet& packet, const Lookup& where) const;
  Priority priority_of(const Packet& packet) const {
    return level_ < Level::L2 ? packet.hints.inner : packet.hints.outer;
  }

  // These return false, having changed nothing, if a miss register or a way is lacking.
  bool serve(Packet& packet, Lookup& where);
  bool read(Packet& packet, Lookup& where);
  bool write(Packet& packet, Lookup& where);
  bool update(Packet& packet, Lookup& where);
  bool allocate(const Packet& packet, Lookup& where);

  void pass_by(Packet& packet, const Lookup& where);
  void fetch(const Packet& cause, const Lookup& where, SectorMask sectors);
  void prefetch_after(const Packet& cause, u32 tag);
  void take_fill(const Packet& fill, Cycle at);
  void merge_write(const Packet& packet, const Lookup& where);
  void write_back(Line& line, u32 tag);
  void drop(Line& line);
  void recall_copy(Line& line, u32 tag);
  void send_down(Packet& packet, bool is_home);
  void account(Packet& packet, SectorMask hits, Throughput::Cost cost, bool bypassed = false);
  void count(CacheCounter counter, u64 amount) { counters().of(level_, counter) += amount; }
  u64 block_of(u32 tag) const { return u64{tag} << line_shift_ & ~u64{kMaxLineBytes - 1}; }
  void store_to_memory(const Line& line);
  void forget(const Line& line);

  const GpuConfig& gpu_;
  const CacheConfig& config_;
  isa::GlobalMemory& memory_;
  const AddressMap* map_;
  Level level_;
  u32 instance_, line_shift_, fetch_bytes_, latency_;
  bool writes_back_, write_evicts_;
  Throughput::Cost request_cost_, read_cost_, write_cost_, atomic_cost_;

  TagArray tags_;
  LineStore lines_;
  Throughput port_;
  Pool<OwnPacket> packets_;
  Chain<Packet> going_down_, going_across_;
  u64 bytes_ = 0, write_backs_ = 0;
  u32 outstanding_ = 0, generation_ = 0;
  Cycle invalidated_at_ = 0;
  bool has_local_lines_ = false;
};

}  // namespace warpline::arch
