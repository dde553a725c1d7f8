#include "sim/explain/compare/load_sites.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_map>

#include "sim/explain/check/byte_masks.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {
namespace {

std::vector<std::string_view> words_of_opcode(std::string_view opcode) {
  std::vector<std::string_view> words;
  for (size_t first = 0; first <= opcode.size();) {
    const size_t end = std::min(opcode.find('.', first), opcode.size());
    words.push_back(opcode.substr(first, end - first));
    first = end + 1;
  }
  return words;
}

std::string coherence_asked_by(std::string_view opcode) {
  for (const std::string_view word : words_of_opcode(opcode)) {
    if (word == "volatile" || word == "relaxed" || word == "acquire" || word == "cv")
      return fmt::format("it is .{}", word);
  }
  return "";
}

bool names_cg(const isa::Origin& origin) { return origin.opcode.find(".cg.") != std::string_view::npos; }

class LoadCensus : public Watcher {
 public:
  void accessed(const arch::AccessEvent& event) override {
    const LaneMask lanes = event.access.in(isa::Space::Global);
    const isa::Origin& origin = program().origins[event.in.origin];
    if (event.in.kind == isa::Kind::Store || event.in.kind == isa::Kind::Atomic) note_use(event, kWriter);
    if (!lanes || event.in.kind != isa::Kind::Load || !origin.opcode.starts_with("ld.")) return;
    LoadSite& site = sites[origin.position.offset];
    if (site.requests++ == 0) describe(site, origin);
    site.sectors += footprint_of(event.access, lanes).sectors;
    if (names_cg(origin)) note_use(event, site.offset);
    for (const u32 lane : Bits(event.access.allocation ? lanes & -lanes : lanes)) {
      const isa::Allocation* buffer = launch().memory->find(event.access.address[lane]);
      if (!buffer) continue;
      const std::string name = buffer_name(*buffer);
      if (std::ranges::find(site.buffers, name) == site.buffers.end()) site.buffers.push_back(name);
      if (buffer->coherent && site.coherence.empty()) site.coherence = "its buffer is coherent";
    }
  }

  void looked_up(const arch::CacheEvent& event) override {
    const arch::Request& request = event.request;
    if (event.bypassed || event.level > arch::Level::Texture || request.origin >= program().origins.size()) return;
    const auto site = sites.find(program().origins[request.origin].position.offset);
    if (site != sites.end()) site->second.is_cached_as_written = true;
  }

  std::map<u32, LoadSite> sites;  // by offset

 private:
  static constexpr u32 kWriter = ~0U;
  static constexpr u64 kSeveralBlocks = ~u64{0};
  // Of a 128-byte segment, by one site or by all stores.
  struct Use {
    u32 site;
    u64 block;
    arch::ByteMask bytes;
  };

  void begin_launch(const arch::Occupancy&) override {
    has_cg_ = std::ranges::any_of(program().origins, names_cg);
    uses_.clear();
  }

  void describe(LoadSite& site, const isa::Origin& origin) const {
    site.kernel = isa::demangle(program().name());
    site.line = origin.position.line;
    site.offset = origin.position.offset;
    site.opcode = origin.opcode;
    site.statement = statement_at(*program().module, origin);
    site.source = source_place(*program().module, origin.source_file, origin.source_line);
    site.coherence = coherence_asked_by(origin.opcode);
  }

  // Programs that predate `volatile` in PTX ask for fresh data with .cg.
  void note_use(const arch::AccessEvent& event, u32 site) {
    if (!has_cg_) return;
    const u64 block = event.warp.block->number;
    for_each_global_block(event.access, [&](u64 address, arch::ByteMask bytes) {
      std::vector<Use>& uses = uses_[address];
      for (const Use& use : uses) {
        if ((use.site == kWriter) != (site == kWriter) && use.block != block && use.bytes & bytes)
          sites[std::min(use.site, site)].reads_others = true;
      }
      auto own = std::ranges::find(uses, site, &Use::site);
      if (own == uses.end()) own = uses.insert(own, {site, block, 0});
      own->bytes |= bytes;
      if (own->block != block) own->block = kSeveralBlocks;
    });
  }

  bool has_cg_ = false;
  std::unordered_map<u64, std::vector<Use>> uses_;
};

}  // namespace

std::pair<Measurement, std::vector<LoadSite>> find_load_sites(const Variant& variant, const DeviceOptions& options,
                                                              arch::Observer& also_watching) {
  LoadCensus census;
  Measurement measurement = measure(variant, options, {&census, &also_watching});
  std::vector<LoadSite> sites;
  sites.reserve(census.sites.size());
  for (auto& [offset, site] : census.sites) sites.push_back(std::move(site));
  return {std::move(measurement), std::move(sites)};
}

std::string with_cache_operator(std::string_view opcode, std::string_view cache_operator) {
  std::vector<std::string_view> words = words_of_opcode(opcode);
  // PTX allows an operator or an eviction priority, not both.
  std::erase_if(words, [](std::string_view word) {
    return word == "ca" || word == "cg" || word == "cs" || word == "lu" || word.starts_with("L1::") ||
           word.starts_with("L2::evict");
  });
  auto place = words.begin() + 1;
  while (place != words.end() && (*place == "weak" || *place == "global")) ++place;
  words.insert(place, cache_operator);
  return fmt::to_string(fmt::join(words, "."));
}

}  // namespace warpline::explain
