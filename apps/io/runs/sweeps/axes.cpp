#include "runs/sweeps/axes.hpp"

#include "runs/options/nested_values.hpp"
#include "runs/options/path_text.hpp"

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
  *axis = {key, *list, is_from_flag ? 0 : list->size()};
}

void Axes::add_axes(const Options& table, const std::string& prefix, bool is_from_flag) {
  for (const auto& [key, values] : table) add_axis(prefix + key, values, is_from_flag);
}

// A flag's value is often text, whatever the option's type.
bool Axes::is_same_value(const Axis& axis, std::size_t position, const Value& flag) const try {
  const Value& listed = axis.values[position];
  if (listed.type() == ValueType::integer || listed.type() == ValueType::real) {
    const OptionInfo number{.name = "number", .help = "", .type = ValueType::real};
    return resolve({number}, {{number.name, listed}}) == resolve({number}, {{number.name, flag}});
  }
  if (listed.type() == ValueType::text && flag.type() == ValueType::text && fixed_.config &&
      position < axis.first_from_flag) {
    const auto file =
        path_from(fixed_.config->folder_of("sweep." + axis.key), listed.get<std::string>());
    if (std::error_code ignored; std::filesystem::exists(file, ignored))
      return std::filesystem::equivalent(file, path_from({}, flag.get<std::string>()), ignored);
  }
  return to_string(listed) == to_string(flag);
} catch (const InputError&) {
  return false;
}

bool Axes::apply_flag(Axis& axis, const std::string& key, const Value& value,
                      FlaggedAxis flagged) const {
  if (axis.values.empty() || !is_within(axis.key, key)) return false;
  if (flagged == FlaggedAxis::dropped || !is_within(key, axis.key)) {
    axis.values.clear();
    return false;
  }
  std::size_t position = 0;
  while (position < axis.values.size() && !is_same_value(axis, position, value)) ++position;
  if (position == axis.values.size()) axis.values.push_back(value);
  axis.chosen = position;
  return true;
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

  std::erase_if(fixed_.overrides, [&](const auto& flag) {
    bool has_chosen = false;
    for (Axis& axis : axes_) has_chosen |= apply_flag(axis, flag.first, flag.second, flagged);
    return has_chosen;
  });
  std::erase_if(axes_, [](const Axis& axis) { return axis.values.empty(); });
  Index count = 1;
  for (const Axis& axis : axes_) {
    count *= std::ssize(axis.values);
    if (count > most_combinations) {
      throw InputError(concat(place_of(axis.key, axis.first_from_flag == 0),
                              ": the sweep has over ", most_combinations, " combinations"));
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

bool Axes::is_chosen(Index combination) const {
  return std::ranges::equal(axes_, positions(combination),
                            [](const Axis& axis, std::size_t position) {
                              return axis.chosen.value_or(position) == position;
                            });
}

Request Axes::request_for(Index combination) const {
  Request request{fixed_.config, fixed_.operation, {}};
  const std::vector<std::size_t> places = positions(combination);
  for (std::size_t k = 0; k < axes_.size(); ++k) {
    const std::string& key = axes_[k].key;
    Value value = axes_[k].values[places[k]];
    if (places[k] >= axes_[k].first_from_flag || !request.config) {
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
