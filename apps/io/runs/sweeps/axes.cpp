#include "runs/sweeps/axes.hpp"

#include "runs/options/nested_values.hpp"

namespace weft::io {
namespace {

constexpr Index most_combinations = 10'000;
constexpr std::size_t most_axes = 100;

bool is_part_of_sweep(const Options::value_type& item) {
  return item.first.starts_with("sweep.") ||
         (item.first == "sweep" && item.second.type() == ValueType::table);
}

/// Whether `key` is `whole`, or names a part of it.
bool is_within(const std::string& key, const std::string& whole) {
  const std::string inner = bracketed(key);
  const std::string outer = bracketed(whole);
  return inner == outer || inner.starts_with(outer + '.') || inner.starts_with(outer + '[');
}

}  // namespace

bool Axes::are_in(const Request& request) {
  return std::ranges::any_of(request.overrides, is_part_of_sweep) ||
         (request.config && std::ranges::any_of(request.config->values(), is_part_of_sweep));
}

std::string Axes::place_of(const std::string& key, bool is_from_flag) const {
  return fixed_.config && !is_from_flag ? fixed_.config->place_of("sweep." + key) : "--set";
}

void Axes::add_axis(const std::string& key, const Value& values, bool is_from_flag) {
  if (const auto* inner = values.get_if<Options>()) {
    add_axes(*inner, key + '.', is_from_flag);
    return;
  }
  const auto* list = values.get_if<Value::List>();
  if (list == nullptr || list->empty()) {
    throw InputError(concat(place_of(key, is_from_flag), ": the key 'sweep.", abridge(key, 80),
                            "' must be a list of the values to try"));
  }
  if (key == "operation" || key == "plugin" || key == "report" || key == "step")
    throw InputError(
        concat(place_of(key, is_from_flag), ": the key ", excerpt(key), " cannot be swept"));
  auto axis = std::ranges::find(axes_, key, &Axis::key);
  if (axis == axes_.end() && axes_.size() == most_axes)
    throw InputError(
        concat("the sweep has over ", most_axes, " keys; move those with one value above [sweep]"));
  if (axis == axes_.end()) axis = axes_.insert(axis, {key, {}});
  *axis = {key, *list, is_from_flag};
}

void Axes::add_axes(const Options& table, const std::string& prefix, bool is_from_flag) {
  for (const auto& [key, values] : table) add_axis(prefix + key, values, is_from_flag);
}

Axes::Axes(Request request, FlaggedAxis flagged) : fixed_(std::move(request)) {
  if (std::optional<Config>& config = fixed_.config; config && config->find("sweep") != nullptr) {
    const Value& table = *config->find("sweep");
    if (table.type() != ValueType::table && table.type() != ValueType::text)
      throw InputError(concat(config->place_of("sweep"), ": the key 'sweep' must be a table"));
    if (table.type() == ValueType::table) {
      add_axes(table.get<Options>(), "", false);
      const Config lines = config->part("sweep", {});
      std::ranges::sort(axes_, {}, [&](const Axis& axis) {
        return std::pair(lines.line_of(axis.key), axis.key);
      });
      config = config->without({"sweep", "bench"});
    }
  }
  for (const auto& item : fixed_.overrides) {
    if (!is_part_of_sweep(item)) continue;
    if (item.first == "sweep") {
      add_axes(item.second.get<Options>(), "", true);
    } else {
      add_axis(item.first.substr(item.first.find('.') + 1), item.second, true);
    }
  }
  std::erase_if(fixed_.overrides, is_part_of_sweep);

  for (const auto& flag : fixed_.overrides) {
    for (Axis& axis : axes_) {
      if (!is_within(axis.key, flag.first)) continue;
      const bool is_narrowed = flagged == FlaggedAxis::narrowed && is_within(flag.first, axis.key);
      axis = {axis.key, is_narrowed ? Value::List{flag.second} : Value::List(), true};
    }
  }
  std::erase_if(axes_, [](const Axis& axis) { return axis.values.empty(); });
  Index count = 1;
  for (const Axis& axis : axes_) {
    count *= std::ssize(axis.values);
    if (count > most_combinations) {
      throw InputError(concat(place_of(axis.key, axis.is_from_flag), ": the sweep has over ",
                              most_combinations, " combinations"));
    }
  }
}

Options Axes::as_table() const {
  Options table;
  for (const Axis& axis : axes_) table.emplace_back(axis.key, axis.values);
  return table;
}

Index Axes::combinations() const {
  Index count = 1;
  for (const Axis& axis : axes_) count *= std::ssize(axis.values);
  return count;
}

std::vector<std::size_t> Axes::positions(Index combination) const {
  std::vector<std::size_t> found(axes_.size());
  for (std::size_t k = axes_.size(); k-- > 0;) {
    found[k] = combination % std::ssize(axes_[k].values);
    combination /= std::ssize(axes_[k].values);
  }
  return found;
}

Options Axes::values(Index combination) const {
  Options chosen;
  for (std::size_t k = 0; const std::size_t position : positions(combination)) {
    chosen.emplace_back(axes_[k].key, axes_[k].values[position]);
    ++k;
  }
  return chosen;
}

Request Axes::request_for(Index combination) const {
  Request request{fixed_.config, fixed_.operation, {}};
  for (std::size_t k = 0; auto& [key, value] : values(combination)) {
    if (axes_[k++].is_from_flag || !request.config) {
      request.overrides.emplace_back(key, std::move(value));
    } else {
      request.config = request.config->with(key, std::move(value), "sweep." + key);
    }
  }
  request.overrides.insert(request.overrides.end(), fixed_.overrides.begin(),
                           fixed_.overrides.end());
  return request;
}

}  // namespace weft::io
