#include "check/laws/comparison.hpp"

#include <weft/options.hpp>

#include <cmath>
#include <iomanip>

#include "check/support/array.hpp"

namespace weft::conformance {
namespace {

bool is_close(double expected, double found, double bound) {
  return expected == found || (std::isnan(expected) && std::isnan(found)) ||
         std::abs(expected - found) <= bound;
}

/// With as few digits as tell the two apart.
std::string contrast(double expected, double found) {
  const auto spell = [](double value, int digits) {
    return concat(std::setprecision(digits), value);
  };
  int digits = 6;
  while (digits < 17 && spell(expected, digits) == spell(found, digits)) ++digits;
  return concat(" is ", spell(found, digits), ", and not ", spell(expected, digits));
}

std::string element_name(const std::string& array, const test::Shape& shape, Index place) {
  test::Shape indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; place /= shape[axis])
    indices[axis] = place % shape[axis];
  return concat(array, '[', join(indices), ']');
}

std::string form_of(const Tensor& tensor) {
  return tensor ? concat(join(tensor.shape(), "x"), ' ', name_of(tensor.dtype())) : "missing";
}

std::string tensor_difference(const Tensor& expected, const Tensor& found, const std::string& name,
                              double share) {
  if (form_of(expected) != form_of(found))
    return concat(name, " is ", form_of(found), ", and not ", form_of(expected));
  if (expected.size() == 0 ||
      std::memcmp(expected.bytes(), found.bytes(), expected.shape(0) * expected.row_bytes()) == 0)
    return "";
  if (share == 0 && expected.dtype().code != WEFT_FLOAT && expected.dtype().bits == 64) {
    if (test::Array(expected) == test::Array(found))
      return name + " differs in the last digits of its integers";
  }
  const test::Array right(expected), other(found);
  double bound = share * right.largest();
  // A small difference can tip the rounding of a pixel, but must not flip a flag.
  if (expected.dtype().code != WEFT_FLOAT && right.largest() > 1) bound = std::ceil(bound);
  Index first = 0, count = 0;
  for (Index i = 0; i < std::ssize(right.values); ++i) {
    if (!is_close(right.values[i], other.values[i], bound) && count++ == 0) first = i;
  }
  if (count == 0) return "";
  return concat(element_name(name, right.shape, first),
                contrast(right.values[first], other.values[first]), "; ", count, " of ",
                right.values.size(), " elements differ, by up to ",
                test::max_difference(right, other), " where the largest is ", right.largest());
}

bool is_same_value(const Value& expected, const Value& found, double share) {
  if (expected.type() != found.type()) return false;
  const auto are_same = [&](const Value& a, const Value& b) { return is_same_value(a, b, share); };
  if (const auto* real = expected.get_if<double>())
    return is_close(*real, found.get<double>(), share * std::abs(*real));
  if (const auto* list = expected.get_if<Value::List>())
    return std::ranges::equal(*list, found.get<Value::List>(), are_same);
  if (const auto* table = expected.get_if<Value::Table>()) {
    return std::ranges::equal(*table, found.get<Value::Table>(), [&](const auto& a, const auto& b) {
      return a.first == b.first && are_same(a.second, b.second);
    });
  }
  return expected == found;
}

template <class Item>
std::string names_of(const std::vector<std::pair<std::string, Item>>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.first);
  return concat('{', join(names), '}');
}

bool is_compared(const std::string& metric, const Tolerance& tolerance) {
  return metric != "memory" && !metric.ends_with("seconds") && !metric.ends_with("per_second") &&
         std::ranges::count(tolerance.varying_metrics, metric) == 0;
}

std::string metric_difference(const std::vector<Metric>& expected, const std::vector<Metric>& found,
                              const Tolerance& tolerance) {
  for (const Metric& metric : expected) {
    const std::string& name = metric.name;
    if (!is_compared(name, tolerance)) continue;
    const auto other = std::ranges::find(found, name, &Metric::name);
    if (other == found.end()) return concat("the metric '", name, "' is missing");
    const auto largest = tolerance.largest_metrics.find(name);
    const double scale = largest != tolerance.largest_metrics.end() ? largest->second : 0;
    if (!is_close(metric.value, other->value, tolerance.share * scale))
      return concat("the metric '", name, '\'', contrast(metric.value, other->value));
  }
  return "";
}

std::string moment_of(const Snapshot& snapshot) {
  return snapshot.frame ? concat("frame ", *snapshot.frame) : "the end";
}

}  // namespace

std::string difference(const Data& expected, const Data& found, const std::string& port,
                       double share) {
  std::string text = tensor_difference(expected.tensor, found.tensor, port, share);
  if (!text.empty()) return text;
  if (names_of(expected.arrays) != names_of(found.arrays)) {
    return concat(port, " has the arrays ", names_of(found.arrays), ", and not ",
                  names_of(expected.arrays));
  }
  for (std::size_t i = 0; i < expected.arrays.size(); ++i) {
    const auto& [name, array] = expected.arrays[i];
    text = tensor_difference(array, found.arrays[i].second, concat(port, '/', name), share);
    if (!text.empty()) return text;
  }
  if (names_of(expected.attributes) != names_of(found.attributes)) {
    return concat(port, " has the attributes ", names_of(found.attributes), ", and not ",
                  names_of(expected.attributes));
  }
  for (std::size_t i = 0; i < expected.attributes.size(); ++i) {
    const auto& [name, value] = expected.attributes[i];
    const Value& other = found.attributes[i].second;
    if (is_same_value(value, other, share)) continue;
    return concat("the attribute '", name, "' of ", port, " is ", excerpt(to_string(other)),
                  ", and not ", excerpt(to_string(value)));
  }
  return "";
}

std::string difference(std::span<const Snapshot> expected, std::span<const Snapshot> found,
                       const Tolerance& tolerance) {
  for (std::size_t i = 0; i < std::max(expected.size(), found.size()); ++i) {
    if (i == found.size()) return "it ends before " + moment_of(expected[i]);
    if (i == expected.size()) return concat("it goes on to ", moment_of(found[i]));
    if (expected[i].frame != found[i].frame)
      return concat("it reaches ", moment_of(found[i]), " in place of ", moment_of(expected[i]));
    std::string text;
    for (const auto& [port, data] : expected[i].outputs) {
      if (text.empty()) text = difference(data, found[i].outputs.at(port), port, tolerance.share);
    }
    if (text.empty()) text = metric_difference(expected[i].metrics, found[i].metrics, tolerance);
    if (!text.empty())
      return expected[i].frame ? concat("in ", moment_of(found[i]), ", ", text) : text;
  }
  return "";
}

std::string digest_of(std::span<const Snapshot> snapshots, const Tolerance& tolerance) {
  std::size_t digest = 0;
  const auto add = [&](std::string_view bytes) {
    digest = 31 * digest + std::hash<std::string_view>()(bytes);
  };
  for (const Snapshot& snapshot : snapshots) {
    for (const auto& [port, data] : snapshot.outputs) {
      add(to_string(Value(data.attributes)));
      for (const Tensor& array : data.tensors()) {
        if (array.size() == 0) continue;
        const auto bytes = static_cast<std::size_t>(array.shape(0) * array.row_bytes());
        add({formats::chars_of(array), bytes});
      }
    }
    for (const Metric& metric : snapshot.metrics) {
      if (is_compared(metric.name, tolerance)) add(concat(std::hexfloat, metric.value));
    }
  }
  return std::to_string(digest);
}

std::string first_non_finite(const Data& data, const std::string& port) {
  auto arrays = data.arrays;
  arrays.emplace_back("", data.tensor);
  for (const auto& [name, tensor] : arrays) {
    if (!tensor.holds<float>() && !tensor.holds<double>()) continue;
    const test::Array array(tensor);
    for (Index i = 0; i < std::ssize(array.values); ++i) {
      if (std::isfinite(array.values[i])) continue;
      return concat(element_name(name.empty() ? port : concat(port, '/', name), array.shape, i),
                    " is ", array.values[i]);
    }
  }
  return "";
}

}  // namespace weft::conformance
