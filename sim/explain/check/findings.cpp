#include "sim/explain/check/findings.h"

#include <fmt/format.h>

#include "sim/explain/text.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

Party party_at(const isa::KernelInfo& kernel, u32 origin, std::string role, std::string who) {
  Party party{std::move(role), std::move(who)};
  if (origin >= kernel.origins.size()) return party;
  party.place = one_line(kernel.describe_origin(origin), 1000);
  party.statement = statement_at(*kernel.module, kernel.origins[origin]);
  party.line = kernel.origins[origin].position.line;
  return party;
}

std::string describe_byte(const isa::GlobalMemory& memory, u64 address) {
  const isa::Allocation* buffer = memory.find(address);
  return buffer ? fmt::format("byte {} of {}", address - buffer->address, one_line(buffer->name))
                : fmt::format("{:#x}", address);
}

std::string_view label_of(Finding::Kind kind) {
  constexpr std::array kLabels{"stale read", "shared-memory race", "uninitialised read",
                               "read-only load of written data"};
  return kLabels[static_cast<size_t>(kind)];
}

std::string Findings::text() const {
  constexpr size_t kMostShown = 20;
  std::string text;
  for (size_t i = 0; i < std::min(groups_.size(), kMostShown); ++i) {
    const Finding& finding = groups_[i];
    text += fmt::format("\n{} in {}, {}\n{}", label_of(finding.kind), one_line(finding.kernel),
                        finding.count == 1 ? "once" : counted(finding.count, "time"), paragraph(finding.summary, 2));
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
