#include "bench/trial/supervisor/summary.hpp"

#include <cmath>
#include <iomanip>
#include <utility>

namespace weft::trial {
namespace {

/// Three significant figures, or the whole number from 1000 on. Empty if it was not measured.
std::string readable(double value, const char* unit = "") {
  if (std::isnan(value)) return "";
  if (std::abs(value) >= 999.5 && std::abs(value) < 1e15) return concat(std::llround(value), unit);
  return concat(std::setprecision(3), value, unit);
}

std::string describe(const Bound& bound) {
  return concat(bound.name, ' ', std::isnan(bound.value) ? "unknown" : readable(bound.value), " (",
                bound.kind, ' ', readable(bound.limit), bound.is_met() ? ")" : ": MISSED)");
}

std::string describe_fact(const Options& facts, const std::string& name) {
  if (const auto* text = find_item<std::string>(facts, name)) return *text;
  const double number = number_in(facts, name);
  if (name == "bandwidth") return readable(number / 1e9, " GB/s");
  return name == "free_memory" ? readable(number / 1e9, " GB") : readable(number);
}

std::string remarks_on(const Row& row) {
  Words remarks;
  for (const Bound& bound : row.bounds) remarks.push_back(describe(bound));
  for (const Metric& figure : row.figures)
    remarks.push_back(concat(figure.name, ' ', readable(figure.value)));
  return join(remarks + row.notes, "; ");
}

}  // namespace

void print_task(const Task& task, std::ostream& out) {
  out << "- " << task.name << ": " << name_of(task.status);
  if (!task.log.empty()) out << " in " << readable(task.seconds, " s");
  if (!task.message.empty()) out << ": " << task.message;
  out << '\n' << std::flush;
}

void print_rows(const Stage& stage, std::ostream& out) {
  const char* header =
      "\n| Work | Events, ms | End to end, ms | `omp`, ms | Bandwidth | Remarks |\n"
      "|---|---|---|---|---|---|\n";
  for (const Task& task : stage.tasks) {
    for (const Row& row : task.rows) {
      const Words cells{row.name,
                        readable(1e3 * row.device_seconds),
                        readable(1e3 * row.seconds),
                        readable(1e3 * row.omp_seconds),
                        readable(100 * row.bandwidth_share, "%"),
                        remarks_on(row)};
      out << std::exchange(header, "") << "| " << join(cells, " | ") << " |\n";
    }
  }
  out.flush();
}

void print_summary(const Record& record, std::ostream& out) {
  out << "\n## summary\n\n";
  for (const auto& [name, fact] : record.machine)
    out << "- " << name << ": " << describe_fact(record.machine, name) << '\n';
  if (!record.has_gpu) return;

  out << '\n';
  for (const Stage& stage : record.stages) {
    out << "- " << stage.name << ": " << name_of(stage.status()) << '\n';
    for (const Task& task : stage.tasks) {
      if (task.status != Status::passed) print_task(task, out << "  ");
      for (const Row& row : task.rows) {
        for (const Bound& bound : row.bounds) {
          if (!bound.is_met()) out << "  - " << row.name << ": " << describe(bound) << '\n';
        }
      }
    }
  }
}

}  // namespace weft::trial
