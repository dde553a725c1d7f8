#include "sim/explain/check/findings.h"

#include <fmt/format.h>

#include <set>

#include "sim/explain/text.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

Party party_at(const isa::KernelInfo& kernel, u32 origin, std::string role, std::string who) {
  Party party{std::move(role), std::move(who)};
  if (origin >= kernel.origins.size()) return party;
  party.place = one_line(kernel.describe_origin(origin), 1000);
  party.kernel = isa::demangle(kernel.name());
  party.statement = statement_at(*kernel.module, kernel.origins[origin]);
  party.line = kernel.origins[origin].position.line;
  return party;
}

std::string describe_byte(const isa::Launch& launch, isa::Space space, u64 address) {
  if (space != isa::Space::Global) return fmt::format("byte {} of {} memory", address, name_of(space));
  const isa::Allocation* buffer = launch.memory->find(address);
  return buffer ? fmt::format("byte {} of {}", address - buffer->address, one_line(buffer->name))
                : fmt::format("{:#x}", address);
}

std::string thread_name(const isa::Launch& launch, u64 block, u32 thread) {
  const auto text = [](isa::Dim3 at) { return fmt::format("({},{},{})", at.x, at.y, at.z); };
  return fmt::format("thread {} of block {}", text(launch.block.at(thread)), text(launch.grid.at(block)));
}

std::string_view label_of(Finding::Kind kind) {
  constexpr std::array kLabels{
      "stale read", "shared-memory race", "global-memory race", "read-only load of written data", "uninitialised read",
      "overrun",    "missing wait",       "missing barrier",    "early read by the host"};
  return kLabels[static_cast<size_t>(kind)];
}

std::string heading_of(const Finding& finding) {
  const std::string times = finding.count == 1 ? "once" : counted(finding.count, "time");
  if (finding.kernel.empty()) return fmt::format("{}, {}", label_of(finding.kind), times);
  return fmt::format("{} in {}, {}launch {}, {}", label_of(finding.kind), one_line(finding.kernel),
                     finding.count == 1 ? "" : "first in ", finding.launch, times);
}

void Findings::add_of_host(Finding finding) {
  ++occurrences_;
  finding.launch = launch_;
  const auto known = std::ranges::find(groups_, finding.kind, &Finding::kind);
  ++(known == groups_.end() ? groups_.emplace_back(std::move(finding)) : *known).count;
}

void Findings::drop_causes_of_stale_reads() {
  std::set<std::string> stores;
  for (const Finding& finding : groups_) {
    if (finding.kind == Finding::Kind::StaleRead) stores.insert(finding.parties[1].place);
  }
  std::erase_if(groups_, [&](const Finding& finding) {
    if (finding.kind != Finding::Kind::GlobalRace && finding.kind != Finding::Kind::WrittenReadOnly) return false;
    const auto is_known = [&](const Party& party) { return party.role == "read" || stores.contains(party.place); };
    const bool has_read = finding.parties[0].role != finding.parties[1].role;
    if (!has_read || !std::ranges::all_of(finding.parties, is_known)) return false;
    occurrences_ -= finding.count;
    return true;
  });
  indices_.clear();
}

std::string Findings::text() const {
  constexpr size_t kMostShown = 20;
  std::string text;
  for (size_t i = 0; i < std::min(groups_.size(), kMostShown); ++i) {
    const Finding& finding = groups_[i];
    text += fmt::format("\n{}\n{}", heading_of(finding), paragraph(finding.summary, 2));
    for (const Party& party : finding.parties) {
      text += fmt::format("  {}{}{} by {}", party.role, party.value.empty() ? "" : " ", party.value, party.who);
      text += party.place.empty() ? "\n" : fmt::format(" at {}\n      {}\n", party.place, party.statement);
    }
    text += paragraph("cure: " + finding.cure, 2);
  }
  if (groups_.size() > kMostShown) text += fmt::format("\nand {} more: see --json\n", groups_.size() - kMostShown);
  if (groups_.empty()) return "\ncheck: passed\n";
  return text + fmt::format("\ncheck: failed with {} ({})\n", counted(groups_.size(), "finding"),
                            counted(occurrences_, "occurrence"));
}

}  // namespace warpline::explain
