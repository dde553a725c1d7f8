#include "sim/sweep/results.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "arch/counters.h"
#include "sim/explain/page/template.h"
#include "sim/io/csv.h"
#include "sim/io/embedded.h"
#include "sim/io/files.h"
#include "sim/io/interrupt.h"
#include "sim/version.h"

namespace warpline {
const EmbeddedFiles& sweep_page_files();
}

namespace warpline::sweep {
namespace {

// What can be summed over a point's launches.
std::vector<std::string> measure_names() {
  std::vector<std::string> names{"cycles", "kernel_cycles", "microseconds"};
  for (const arch::CounterInfo& counter : arch::counter_table()) names.push_back(counter.name);
  return names;
}

// In the order of `measure_names`; null for what a launch without timing lacks.
Json measures_of(const Json& launch, const Json& result) {
  const double cycles = launch.at("cycles"), megahertz = result.at("settings").at("clock_mhz");
  Json values = launch.at("functional")
                    ? Json::array({nullptr, nullptr, nullptr})
                    : Json::array({launch.at("cycles"), launch.at("kernel_cycles"), cycles / megahertz});
  const Json& counters = launch.at("counters");
  for (const arch::CounterInfo& counter : arch::counter_table()) values.push_back(counters.value(counter.name, Json()));
  return values;
}

std::string cell_of(const Json& value) {
  return value.is_string() ? csv_field(value) : value.is_null() ? "" : value.dump();
}

// Numbers stay numbers.
Json label_value(const std::string& label) {
  const Json number = Json::parse(label, nullptr, false);
  return number.is_number() ? number : Json(label);
}

// One row for each launch, or one for a point that failed.
class ResultTable {
 public:
  ResultTable(const std::filesystem::path& file, std::vector<std::string> columns) : file_(file) {
    columns.insert(columns.end(),
                   {"status", "error", "key", "launch", "kernel", "registers_per_thread", "warps_per_core"});
    for (std::string& name : measure_names()) columns.push_back(std::move(name));
    width_ = columns.size();
    file_.write(fmt::format("{}\n", fmt::join(columns, ",")));
  }

  void add(const Point& point, const Json& cells) {
    std::vector<std::string> row;
    row.reserve(point.labels.size() + cells.size());
    for (const std::string& label : point.labels) row.push_back(cell_of(label_value(label)));
    row.insert(row.end(), {point.error.empty() ? "done" : "failed", csv_field(point.error), csv_field(point.key)});
    for (const Json& cell : cells) row.push_back(cell_of(cell));
    row.resize(width_);
    file_.write(fmt::format("{}\n", fmt::join(row, ",")));
  }

  void commit() { file_.commit(); }

 private:
  OutputFile file_;
  size_t width_ = 0;
};

// Returns the sum of each measure.
std::vector<double> add_launches(ResultTable& table, const Point& point, const Json& result) {
  std::vector<double> totals;
  size_t number = 0;
  for (const Json& launch : result.at("launches")) {
    const Json measures = measures_of(launch, result);
    Json cells{number++, launch.at("kernel"), launch.at("registers_per_thread"),
               launch.value("/occupancy/warps_per_core"_json_pointer, Json())};
    cells.insert(cells.end(), measures.begin(), measures.end());
    table.add(point, cells);
    totals.resize(measures.size());
    for (size_t i = 0; i < totals.size(); ++i) totals[i] += measures[i].is_null() ? 0 : measures[i].get<double>();
  }
  return totals;
}

std::string error_of(const Store& store, const Point& point, const std::optional<Json>& result) {
  if (result) return result->value("error", "");
  std::string said;
  std::ifstream log(store.folder_of(point.key) / "log.txt");
  std::getline(log, said);
  return "the run ended without a result, and the next sweep will repeat it: " +
         (said.empty() ? "it was killed" : said);
}

}  // namespace

void write_results(const Study& study, const Store& store, std::vector<Point>& points) {
  // These keep the page to a few megabytes.
  constexpr size_t kMostPlottedValues = 400'000, kMostListedFailures = 100;
  std::vector<std::string> measures = measure_names();
  measures.resize(std::min(measures.size(), kMostPlottedValues / points.size()));
  ResultTable table(store.folder() / "results.csv", dimensions_of(study));
  Json plotted = Json::array(), failures = Json::array();
  for (Point& point : points) {
    throw_if_interrupted();
    const std::optional<Json> result = point.key.empty() ? std::nullopt : store.result(point.key);
    if (!point.key.empty()) point.error = error_of(store, point, result);
    std::vector<double> totals;
    if (point.error.empty()) {
      totals = add_launches(table, point, *result);
      totals.resize(measures.size());
    } else {
      table.add(point, Json::array());
      if (failures.size() < kMostListedFailures) {
        failures.push_back({{"point", fmt::format("{}", fmt::join(point.labels, ", "))}, {"error", point.error}});
      }
    }
    plotted.push_back({{"labels", point.labels}, {"totals", totals}});
  }
  const Json data{{"dimensions", dimensions_of(study)}, {"measures", measures}, {"points", plotted}};
  const auto failed = std::ranges::count_if(points, [](const Point& point) { return !point.error.empty(); });
  const Json model{{"title", study.file.filename().string()},
                   {"version", version()},
                   {"count", points.size()},
                   {"failed", failed ? Json(failed) : Json()},
                   {"failures", failures},
                   {"data", data.dump(-1, ' ', false, Json::error_handler_t::replace)},
                   {"script", sweep_page_files().at("plots.js")}};
  write_file(store.folder() / "results.html", explain::render_template(sweep_page_files().at("results.html"), model));
  table.commit();
}

}  // namespace warpline::sweep
