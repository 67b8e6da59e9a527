#include "runs/sweeps/sweep_curves.hpp"

#include <weft/options.hpp>

#include <cmath>
#include <numeric>

#include "files/files.hpp"
#include "formats/svg/chart.hpp"
#include "runs/records/output_record.hpp"

namespace weft::io {
namespace {

struct Curve {
  std::vector<double> xs, ys;

  /// Linear between the points, and NaN outside them.
  [[nodiscard]] double at(double x) const {
    const std::size_t next = std::ranges::lower_bound(xs, x) - xs.begin();
    if (next == xs.size() || (next == 0 && xs[0] != x)) return NAN;
    if (xs[next] == x) return ys[next];
    return std::lerp(ys[next - 1], ys[next], (x - xs[next - 1]) / (xs[next] - xs[next - 1]));
  }
};

/// The points at which both lists have a number, in the order of x.
Curve curve_from(const Value& xs, const Value& ys) {
  std::vector<std::pair<double, double>> points;
  const auto* x_list = xs.get_if<Value::List>();
  const auto* y_list = ys.get_if<Value::List>();
  for (std::size_t i = 0;
       x_list != nullptr && y_list != nullptr && i < std::min(x_list->size(), y_list->size());
       ++i) {
    const auto* x = (*x_list)[i].get_if<double>();
    const auto* y = (*y_list)[i].get_if<double>();
    if (x != nullptr && y != nullptr) points.emplace_back(*x, *y);
  }
  std::ranges::sort(points);
  Curve curve;
  for (const auto& [x, y] : points) {
    curve.xs.push_back(x);
    curve.ys.push_back(y);
  }
  return curve;
}

/// At each x it covers the curves that reach there, since a run may end early.
formats::Chart::Series mean_and_spread(std::string name, const std::vector<Curve>& curves) {
  if (curves.size() == 1)
    return {std::move(name), curves[0].xs, curves[0].ys, curves[0].xs.size() == 1};
  constexpr int intervals = 175;
  double first = INFINITY;
  double last = -INFINITY;
  for (const Curve& curve : curves) {
    first = std::min(first, curve.xs.front());
    last = std::max(last, curve.xs.back());
  }
  formats::Chart::Series series{.name = std::move(name), .is_dotted = first == last};
  for (int i = 0; i <= intervals; ++i) {
    const double x = std::lerp(first, last, static_cast<double>(i) / intervals);
    std::vector<double> ys;
    for (const Curve& curve : curves) {
      if (const double y = curve.at(x); !std::isnan(y)) ys.push_back(y);
    }
    if (ys.empty()) continue;
    series.xs.push_back(x);
    series.ys.push_back(std::reduce(ys.begin(), ys.end()) / static_cast<double>(ys.size()));
    series.lows.push_back(std::ranges::min(ys));
    series.highs.push_back(std::ranges::max(ys));
  }
  return series;
}

bool is_seed(const std::string& key) { return key == "seed" || key.ends_with(".seed"); }

/// The combinations that have results, by the positions of their values but for the seeds.
std::map<std::vector<std::size_t>, std::vector<Index>> groups_of(const Sweep& sweep,
                                                                 const SweepTable& table) {
  std::map<std::vector<std::size_t>, std::vector<Index>> groups;
  for (Index combination = 0; combination < sweep.size(); ++combination) {
    std::vector<std::size_t> positions = sweep.axes().positions(combination);
    for (std::size_t k = 0; k < positions.size(); ++k) {
      if (is_seed(sweep.axes().all()[k].key)) positions[k] = 0;
    }
    if (table.has_results(combination)) groups[positions].push_back(combination);
  }
  return groups;
}

std::vector<std::string> words_for_group(const Axes& axes, Index member) {
  std::vector<std::string> words;
  for (std::size_t k = 0; const auto& [key, value] : axes.values(member)) {
    if (axes.all()[k++].values.size() > 1 && !is_seed(key))
      words.push_back(key + ' ' + to_string(value));
  }
  return words;
}

}  // namespace

std::vector<CurvePort> curve_ports_of(const Sweep& sweep) {
  std::vector<CurvePort> found;
  const std::vector<Step>& steps = sweep.first_task().steps;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const PortInfo& port : steps[i].operation->ports) {
      if (port.kind == PortKind::curves && port.series == Series::latest)
        found.push_back({i, port, sweep.folder() / (port.name + ".svg")});
    }
  }
  const bool has_several_steps = !found.empty() && found.front().step != found.back().step;
  for (CurvePort& one : found) {
    if (has_several_steps)
      one.chart.replace_filename(concat(one.port.name, '-', one.step + 1, ".svg"));
  }
  return found;
}

std::string draw_curves(const Sweep& sweep, const SweepTable& table, const CurvePort& curves,
                        Session& session) {
  constexpr std::size_t most_lines = 18;  // The chart has that many styles.
  formats::Chart chart{
      .title = curves.port.help, .x_label = {}, .series = {}, .maker = sweep_chart_maker};
  std::size_t most_seeds = 0;
  for (const auto& [positions, members] : groups_of(sweep, table)) {
    if (chart.series.size() >= most_lines) {
      session.log(LogLevel::note, concat(formats::quote(curves.chart),
                                         " has room for only the first ", most_lines, " curves"));
      break;
    }
    std::map<std::string, std::vector<Curve>> by_name;
    for (const Index member : members) {
      const Options recorded = recorded_curves(sweep.task_for(member).steps[curves.step]);
      const auto* arrays = find_item<Options>(recorded, curves.port.name);
      for (std::size_t i = 1; arrays != nullptr && i < arrays->size(); ++i) {
        chart.x_label = arrays->front().first;
        Curve curve = curve_from(arrays->front().second, (*arrays)[i].second);
        if (!curve.xs.empty()) by_name[(*arrays)[i].first].push_back(std::move(curve));
      }
    }
    for (const auto& [name, seeds] : by_name) {
      std::vector<std::string> words = words_for_group(sweep.axes(), members[0]);
      if (words.empty() || by_name.size() > 1) words.push_back(name);
      chart.series.push_back(mean_and_spread(join(words), seeds));
      most_seeds = std::max(most_seeds, seeds.size());
    }
  }
  if (most_seeds > 1) chart.title += concat(" (mean and range of ", most_seeds, " seeds)");
  return chart.series.empty() ? "" : chart.svg();
}

}  // namespace weft::io
