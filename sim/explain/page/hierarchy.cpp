#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/explain/page/model.h"
#include "sim/explain/profile/advice.h"

namespace warpline::explain {
namespace {

using arch::CacheCounter;
using arch::Counter;
using arch::Level;

class Diagram {
 public:
  Diagram(const KernelProfile& kernel, const arch::GpuConfig& config)
      : kernel_(kernel), config_(config), totals_(kernel.totals), sum_(kernel.sum()) {
    widest_ =
        std::max({reads(Level::L1), reads(Level::Texture), reads(Level::L2), writes(Level::L2), totals_.dram_bytes(),
                  shared_bytes(Counter::SharedLoadWavefronts), shared_bytes(Counter::SharedStoreWavefronts)});
  }

  Json model() const {
    Json model;
    model["cores"] = box("Cores", fmt::format("{} at {} MHz", config_.cores, config_.clock_mhz),
                         totals_.counters[arch::Stall::Issued], totals_.scheduler_cycles(), "of cycles issue");
    Json& lanes = model["lanes"] = Json::array();
    const Level next = config_.mid.size_kib ? Level::Mid : Level::L2;
    if (kernel_.occupancy.l1_kib) {
      add_lane(lanes, Level::L1, kernel_.occupancy.l1_kib, writes(next));
    } else {
      const u64 direct = reads(next) - std::min(reads(next), passed_on(Level::Texture));
      lanes.push_back({{"direct", link(direct, writes(next))}});
    }
    if (reads(Level::Texture)) add_lane(lanes, Level::Texture, config_.texture.size_kib, 0);
    if (sum_.shared_passes) {
      Json& lane = lanes.emplace_back();
      lane["near"] = link(shared_bytes(Counter::SharedLoadWavefronts),
                          shared_bytes(Counter::SharedStoreWavefronts) + shared_bytes(Counter::SharedAtomicWavefronts));
      lane["store"] = box("Shared memory", in_binary_units(kernel_.shared_bytes) + " a block",
                          sum_.shared_passes - sum_.bank_conflicts, sum_.shared_passes, "of passes needed");
    }

    add_graphics_lanes(lanes);

    Json& stages = model["stages"] = Json::array();
    if (config_.mid.size_kib) add_stage(stages, Level::Mid, link(reads(Level::L2), writes(Level::L2)));
    const Json to_dram = link(totals_[Counter::DramReadBytes], totals_[Counter::DramWriteBytes]);
    add_stage(stages, Level::L2, config_.l3.size_kib ? link(reads(Level::L3), writes(Level::L3)) : to_dram);
    if (config_.l3.size_kib) add_stage(stages, Level::L3, to_dram);
    stages.emplace_back()["store"] =
        box("DRAM", fmt::format("{} GB/s", config_.dram.gigabytes_per_second), totals_.dram_bytes(),
            totals_.kernel_cycles * dram_bytes_per_cycle(config_), "of peak");
    return model;
  }

 private:
  u64 reads(Level level) const { return totals_.bytes(level, CacheCounter::ReadSectors); }
  u64 writes(Level level) const {
    return totals_.bytes(level, CacheCounter::WriteSectors) + totals_.bytes(level, CacheCounter::AtomicSectors);
  }
  u64 passed_on(Level level) const {
    return totals_.bytes(level, CacheCounter::FillSectors) + totals_.bytes(level, CacheCounter::BypassSectors);
  }
  u64 shared_bytes(Counter passes) const { return totals_[passes] * config_.shared.banks * config_.shared.bank_bytes; }

  Json link(u64 read, u64 written) const {
    constexpr double kThickest = 22;
    const auto thickness = [&](u64 bytes) {
      return 2 + std::lround(kThickest * std::sqrt(std::min(1.0, ratio(bytes, widest_))));
    };
    Json link;
    link["read"] = read ? in_binary_units(read) : "";
    link["read_width"] = thickness(read);
    link["written"] = written ? in_binary_units(written) : "";
    link["written_width"] = thickness(written);
    link["unused"] = !read && !written;
    return link;
  }

  static Json box(std::string_view name, const std::string& size, double part, double whole, std::string_view caption) {
    Json box;
    box["name"] = name;
    box["size"] = size;
    box["figure"] = percent(part, whole);
    box["share"] = std::lround(100 * std::min(1.0, ratio(part, whole)));
    box["caption"] = caption;
    return box;
  }

  Json cache_box(Level level, u32 kib) const {
    std::string name(label_of(level));
    name[0] = static_cast<char>(std::toupper(name[0]));
    const u64 bypassed = totals_.bytes(level, CacheCounter::BypassSectors);
    return box(name, in_binary_units(kib * 1024.0), totals_.bytes(level, CacheCounter::ReadHits), reads(level),
               bypassed ? fmt::format("hit, {} bypassed", percent(bypassed, reads(level))) : "of reads hit");
  }

  void add_lane(Json& lanes, Level level, u32 kib, u64 written_on) const {
    Json& lane = lanes.emplace_back();
    lane["near"] = link(reads(level), std::max(writes(level), written_on));
    lane["store"] = cache_box(level, kib);
    lane["far"] = link(passed_on(level), written_on);
  }

  void add_graphics_lanes(Json& lanes) const {
    for (const Level level : {Level::Attribute, Level::Colour, Level::Depth}) {
      if (reads(level) || writes(level))
        add_lane(lanes, level, config_.cache(level).size_kib, totals_.bytes(level, CacheCounter::WriteBackSectors));
    }
    if (!totals_[Counter::Tiles]) return;
    Json& lane = lanes.emplace_back();
    lane["store"] = box("Tile memory", in_binary_units(config_.tile.memory_kib * 1024.0),
                        totals_[Counter::FragmentsShaded], totals_[Counter::Fragments], "of fragments shaded");
    lane["far"] = link(totals_[Counter::TileLoadBytes], totals_[Counter::TileStoreBytes]);
  }

  void add_stage(Json& stages, Level level, const Json& onward) const {
    Json& stage = stages.emplace_back();
    stage["store"] = cache_box(level, config_.cache(level).size_kib);
    stage["far"] = onward;
  }

  const KernelProfile& kernel_;
  const arch::GpuConfig& config_;
  const Totals& totals_;
  LineProfile sum_;
  u64 widest_ = 0;
};

}  // namespace

Json hierarchy_model(const KernelProfile& kernel, const arch::GpuConfig& config) {
  return Diagram(kernel, config).model();
}

}  // namespace warpline::explain
