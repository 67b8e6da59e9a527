#include "runs/reports/readable.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace weft::io {

std::string readable(double value) {
  if (std::isnan(value) || std::abs(value) < 999.5 || std::abs(value) >= 1e15)
    return concat(std::setprecision(3), value);
  std::string digits = concat(std::llround(std::abs(value)));
  for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return value < 0 ? '-' + digits : digits;
}

std::string readable_seconds(double seconds) {
  return seconds > 0 && seconds < 0.9995 ? readable(1e3 * seconds) + " ms"
                                         : readable(seconds) + " s";
}

std::string readable_bytes(double bytes) {
  if (bytes >= 0.9995e9) return readable(bytes / 1e9) + " GB";
  return bytes >= 0.9995e6 ? readable(bytes / 1e6) + " MB" : readable(bytes / 1e3) + " kB";
}

std::string rough_time(double seconds) {
  if (seconds < 100) return concat(std::ceil(seconds), " s");
  if (seconds < 6000) return concat(std::round(seconds / 60), " min");
  return concat(std::round(seconds / 360) / 10, " h");
}

// A metric has no declared unit, so its name gives one.
std::string describe_metric(const Metric& metric) {
  std::string name = metric.name;
  std::ranges::replace(name, '_', ' ');
  if (name == "memory" || name == "input memory")
    return concat(name, ' ', readable_bytes(metric.value));
  if (name == "time") return concat(name, ' ', readable(metric.value), " s");
  return concat(name, ' ', readable(metric.value));
}

}  // namespace weft::io
