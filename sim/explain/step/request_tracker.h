// Follows some memory requests from the load/store unit through the caches and back, and the write-backs and
// prefetches of data caches. Fetches of instructions and their constant operands are left out.
#pragma once

#include <functional>
#include <map>

#include "sim/explain/watcher.h"

namespace warpline::explain {

// A request's whole way. That of a load which misses includes the way of the fill.
struct RequestPath {
  enum class Place : u8 { Unit, FirstCache, ToL2, L2, Dram, ToCore, Core, Done };
  struct Stop {
    Cycle cycle;
    Place place;       // where it is from then on
    std::string text;  // "L1 miss: set 3, way 0, MSHR 1 of 64"
  };

  arch::Request request;
  std::string name;  // of its first sector
  u64 lanes = 0;     // of the wave; none if a cache sent it
  Cycle issued = 0;
  std::vector<Stop> stops = {};
};

// The cycles that it gives run on from launch to launch.
class RequestTracker {
 public:
  using Filter = std::function<bool(const arch::Request&, Cycle)>;

  // `done` gets each request that is `wanted`, when it has its response.
  RequestTracker(Filter wanted, std::function<void(RequestPath)> done)
      : wanted_(std::move(wanted)), done_(std::move(done)) {}

  void begin_launch(const arch::GpuConfig& config, const isa::GlobalMemory& memory, Cycle first_cycle);
  // Hands over the requests that are still on their way.
  void flush();

  void request_passed(const arch::RequestEvent& event);
  void looked_up(const arch::CacheEvent& event);
  void line_changed(const arch::LineEvent& event);
  void read(const arch::ReadEvent& event);
  void reached_dram(const arch::DramEvent& event);

  u32 mshrs_in_use(arch::Level level, u32 instance) { return caches_[{level, instance}].mshrs; }

 private:
  struct Open {
    RequestPath path;
    std::vector<const void*> packets;  // its own, and those of the fills that it caused
    u32 unsent_fills = 0, links_crossed = 0;
  };
  using OpenRequests = std::multimap<u64, Open>;  // by address
  struct LineState {
    u32 set, way;
    arch::SectorMask pending;
  };
  struct CacheState {
    u32 mshrs = 0;
    u64 victim = 0;  // the line that has just made room
    std::map<u64, LineState> lines;
  };

  OpenRequests::iterator find(const arch::Request& request, const void* packet);
  void add_stop(Open& open, Cycle cycle, RequestPath::Place place, std::string text) const;
  void close(OpenRequests::iterator open);

  Filter wanted_;
  std::function<void(RequestPath)> done_;
  const arch::GpuConfig* config_ = nullptr;
  const isa::GlobalMemory* memory_ = nullptr;
  Cycle first_cycle_ = 0;
  OpenRequests open_;
  std::map<std::pair<arch::Level, u32>, CacheState> caches_;
  // Events that come in pairs: a miss and then its fill, a read and then its end.
  Open* has_missed_ = nullptr;
  u64 victim_ = 0;
  std::string value_read_;
};

// "flags+128", or what the client reads if the address is in no buffer.
std::string address_name(const isa::GlobalMemory& memory, u64 address, arch::Client client = arch::Client::Global);

}  // namespace warpline::explain
