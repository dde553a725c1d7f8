#include "sim/sweep/results.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "arch/counters.h"
#include "sim/explain/page/template.h"
#include "sim/io/csv.h"
#include "sim/io/embedded.h"
#include "sim/io/files.h"
#include "sim/version.h"

namespace warpline {
const EmbeddedFiles& sweep_page_files();
}

namespace warpline::sweep {
namespace {

constexpr std::array kEnergies{"dynamic_joules", "static_joules"};

// What can be summed over a point's launches.
std::vector<std::string> measure_names() {
  std::vector<std::string> names{"cycles", "kernel_cycles", "microseconds"};
  for (const arch::CounterInfo& counter : arch::counter_table()) names.push_back(counter.name);
  names.insert(names.end(), kEnergies.begin(), kEnergies.end());
  return names;
}

double microseconds_of(const Record& launch, const Record& result) {
  return launch.at("cycles").get<double>() / result.at("settings").at("clock_mhz").get<double>();
}

// In the order of `measure_names`; null for what a launch without timing lacks.
Record measures_of(const Record& launch, const Record& result) {
  Record values =
      launch.at("functional")
          ? Record::array({nullptr, nullptr, nullptr})
          : Record::array({launch.at("cycles"), launch.at("kernel_cycles"), microseconds_of(launch, result)});
  const Record& counters = launch.at("counters");
  for (const arch::CounterInfo& counter : arch::counter_table())
    values.push_back(counters.value(counter.name, Record()));
  for (const char* energy : kEnergies) values.push_back(launch.value(energy, Record()));
  return values;
}

std::string cell_of(const Record& value) {
  return value.is_string() ? csv_field(value) : value.is_null() ? "" : value.dump();
}

// Numbers stay numbers.
Record label_value(const std::string& label) {
  const Record number = Record::parse(label, nullptr, false);
  return number.is_number() ? number : Record(label);
}

// One row for each launch, or one for a point that failed.
class ResultTable {
 public:
  ResultTable(const std::filesystem::path& file, std::vector<std::string> columns) : file_(file) {
    columns.insert(columns.end(),
                   {"status", "error", "key", "launch", "kernel", "registers_per_thread", "warps_per_core"});
    for (std::string& name : measure_names()) columns.push_back(std::move(name));
    columns.insert(columns.end(), {"ipc", "speedup", "estimated", "cycles_low", "cycles_high"});
    width_ = columns.size();
    file_.write(fmt::format("{}\n", fmt::join(columns, ",")));
  }

  void add(const Point& point, const Record& cells) {
    std::vector<std::string> row;
    row.reserve(point.labels.size() + cells.size());
    for (const std::string& label : point.labels) row.push_back(cell_of(label_value(label)));
    const char* status = point.is_pending ? "pending" : point.error.empty() ? "done" : "failed";
    row.insert(row.end(), {status, csv_field(point.error), csv_field(point.key)});
    for (const Record& cell : cells) row.push_back(cell_of(cell));
    row.resize(width_);
    file_.write(fmt::format("{}\n", fmt::join(row, ",")));
  }

  void close() { file_.close(); }
  void commit() { file_.commit(); }

 private:
  OutputFile file_;
  size_t width_ = 0;
};

// Returns the sum of each measure.
std::vector<double> add_launches(ResultTable& table, const Point& point, const Record& result, const Record& speedup) {
  std::vector<double> totals;
  size_t number = 0;
  for (const Record& launch : result.at("launches")) {
    const Record measures = measures_of(launch, result);
    Record cells{number++, launch.at("kernel"), launch.at("registers_per_thread"),
                 launch.value("/occupancy/warps_per_core"_json_pointer, Record())};
    cells.insert(cells.end(), measures.begin(), measures.end());
    cells.insert(cells.end(), {launch.at("functional") ? Record() : launch.value("ipc", Record()), speedup});
    cells.insert(cells.end(),
                 {launch.value("estimated", false), launch.value("/estimate/cycles/0"_json_pointer, Record()),
                  launch.value("/estimate/cycles/1"_json_pointer, Record())});
    table.add(point, cells);
    totals.resize(measures.size());
    for (size_t i = 0; i < totals.size(); ++i) totals[i] += measures[i].is_null() ? 0 : measures[i].get<double>();
  }
  return totals;
}

std::string error_of(const Store& store, const Point& point, const std::optional<Record>& result) {
  if (result) return result->value("error", "");
  std::string said;
  std::ifstream log(store.folder_of(point.key) / "log.txt");
  std::getline(log, said);
  return "the run ended without a result, and the next sweep will repeat it: " +
         (said.empty() ? "it was killed, or the disk is full" : said);
}

std::optional<Record> result_of(const Store& store, const Point& point) {
  return point.key.empty() || point.is_pending ? std::nullopt : store.result(point.key);
}

// Gives each point that failed its error. Returns each point's time, or 0.
std::vector<double> collect_times(const Store& store, std::vector<Point>& points) {
  std::vector<double> microseconds;
  for (Point& point : points) {
    const std::optional<Record> result = result_of(store, point);
    if (!point.key.empty() && !point.is_pending) point.error = error_of(store, point, result);
    double& time = microseconds.emplace_back();
    if (!result || !point.error.empty()) continue;
    for (const Record& launch : result->at("launches")) time += microseconds_of(launch, *result);
  }
  return microseconds;
}

Json json_or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

}  // namespace

void check_result_paths(const Store& store) {
  for (const char* name : {"results.csv", "results.html"}) check_output_path(store.folder() / name);
}

Speedups write_results(const Study& study, const Store& store, std::vector<Point>& points) {
  // These keep the page to a few megabytes.
  constexpr size_t kMostPlottedValues = 400'000, kMostListedFailures = 100;
  std::vector<std::string> measures = measure_names();
  measures.resize(std::min(measures.size(), kMostPlottedValues / points.size()));
  Speedups speedups(study, points, collect_times(store, points));
  ResultTable table(store.folder() / "results.csv", dimensions_of(study));
  Json plotted = Json::array(), means = Json::array(), failures = Json::array();
  for (const Point& point : points) {
    const Record speedup = json_or_null(speedups.of_point(plotted.size()));
    std::vector<double> totals;
    if (const std::optional<Record> result = result_of(store, point); result && point.error.empty()) {
      totals = add_launches(table, point, *result, speedup);
      totals.resize(measures.size());
    } else {
      table.add(point, Record::array());
    }
    if (!point.error.empty() && failures.size() < kMostListedFailures)
      failures.push_back({{"point", fmt::format("{}", fmt::join(point.labels, ", "))}, {"error", point.error}});
    plotted.push_back({{"labels", point.labels}, {"totals", totals}, {"speedup", speedup}});
  }
  for (size_t i = 0; i < speedups.configurations(); ++i) means.push_back(json_or_null(speedups.geometric_mean(i)));
  const Json data{{"dimensions", dimensions_of(study)}, {"measures", measures}, {"points", plotted}, {"means", means}};
  const auto failed = std::ranges::count_if(points, [](const Point& point) { return !point.error.empty(); });
  const auto pending = std::ranges::count(points, true, &Point::is_pending);
  const Json model{{"title", study.file.filename().string()},
                   {"version", version()},
                   {"count", points.size()},
                   {"baseline", speedups.baseline_name()},
                   {"is_sampled", study.limits.sample},
                   {"pending", pending ? Json(pending) : Json()},
                   {"failed", failed ? Json(failed) : Json()},
                   {"failures", failures},
                   {"data", data.dump(-1, ' ', false, Json::error_handler_t::replace)},
                   {"speedups_js", sweep_page_files().at("speedups.js")},
                   {"plots_js", sweep_page_files().at("plots.js")}};
  table.close();
  write_file(store.folder() / "results.html", explain::render_template(sweep_page_files().at("results.html"), model));
  table.commit();
  return speedups;
}

}  // namespace warpline::sweep
