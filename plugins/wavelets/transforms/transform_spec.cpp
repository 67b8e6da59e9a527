#include <wavelets/transforms/transform_spec.hpp>

namespace weft::wavelets {
namespace {

template <class T>
std::vector<T> stored_numbers(const Options& attributes, std::string_view name, double least,
                              double most) {
  std::vector<T> found;
  for (const Value& value : stored_item<Value::List>(attributes, name)) {
    const auto* real = std::is_integral_v<T> ? nullptr : value.get_if<double>();
    if (real == nullptr && value.type() != ValueType::integer) refuse_attribute(name);
    const double number = real != nullptr ? *real : static_cast<double>(value.get<Index>());
    if (number < least || number > most) refuse_attribute(name);
    found.push_back(static_cast<T>(number));
  }
  if (found.empty()) refuse_attribute(name);
  return found;
}

/// The other transforms have filters of their own, and ignore the layout's.
bool has_wavelet(const std::string& transform) {
  return transform != "starlet" && transform != "dtcwt";
}

/// Version 2 of weft-dwt adds `wavelets`, `modes`, and more than three axes.
int latest_version(const std::string& transform) { return transform == "dwt" ? 2 : 1; }

void read_filters(const Options& attributes, TransformOptions& options) {
  if (find_item<Value::List>(attributes, "wavelets") != nullptr) {
    options.wavelets = stored_words(attributes, "wavelets");
    return;
  }
  options.wavelet = stored_item<std::string>(attributes, "wavelet");
  if (options.wavelet != FilterBank::custom_name) return;
  constexpr double most = std::numeric_limits<double>::max();
  options.dec_lo = stored_numbers<double>(attributes, "dec-lo", -most, most);
  options.dec_hi = stored_numbers<double>(attributes, "dec-hi", -most, most);
  options.rec_lo = stored_numbers<double>(attributes, "rec-lo", -most, most);
  options.rec_hi = stored_numbers<double>(attributes, "rec-hi", -most, most);
}

std::vector<Mode> read_modes(const Options& attributes) {
  if (find_item<Value::List>(attributes, "modes") == nullptr)
    return {stored_choice<Mode>(attributes, "mode", mode_names())};
  std::vector<Mode> modes;
  for (const std::string& name : stored_words(attributes, "modes"))
    modes.push_back(stored_choice<Mode>({{"modes", name}}, "modes", mode_names()));
  return modes;
}

}  // namespace

void refuse_attribute(std::string_view name) {
  throw InputError(concat("the input's attribute '", name, "' is missing or damaged"));
}

int stored_count(const Options& attributes, std::string_view name, int most) {
  const Index count = stored_item<Index>(attributes, name);
  if (count < 0 || count > most) refuse_attribute(name);
  return static_cast<int>(count);
}

std::vector<int> stored_counts(const Options& attributes, std::string_view name, int most) {
  return stored_numbers<int>(attributes, name, 0, most);
}

std::vector<std::string> stored_words(const Options& attributes, std::string_view name) {
  std::vector<std::string> words;
  for (const Value& value : stored_item<Value::List>(attributes, name)) {
    if (value.type() != ValueType::text) refuse_attribute(name);
    words.push_back(value.get<std::string>());
  }
  if (words.empty()) refuse_attribute(name);
  return words;
}

Options TransformSpec::to_attributes() const {
  // What version 1 can express is written as that, so that Weft 1.0 reads it too.
  Options attributes{{"format", "weft-" + transform},
                     {"version", layout.suits_one_pass() ? 1 : latest_version(transform)}};
  const auto add_one_or_list = [&](const std::string& name, const std::vector<std::string>& words) {
    if (words.size() == 1) attributes.emplace_back(name, words[0]);
    if (words.size() > 1) attributes.emplace_back(name + 's', list_of(words));
  };
  if (has_wavelet(transform)) add_one_or_list("wavelet", names_of(layout.banks()));
  add_one_or_list("mode", names_of(layout.modes()));
  attributes.insert(attributes.end(), {{"levels", layout.levels()},
                                       {"axes", list_of(layout.axes_as_given())},
                                       {"shape", list_of(layout.shape())},
                                       {"source", source}});
  if (const FilterBank& bank = layout.bank(); bank.name == FilterBank::custom_name) {
    attributes.insert(attributes.end(), {{"dec-lo", list_of(bank.dec_lo)},
                                         {"dec-hi", list_of(bank.dec_hi)},
                                         {"rec-lo", list_of(bank.rec_lo)},
                                         {"rec-hi", list_of(bank.rec_hi)}});
  }
  if (!parameters.empty()) attributes.emplace_back("parameters", parameters);
  return attributes;
}

Options TransformSpec::attributes_of_inverse(const Options& stored) const {
  static const std::vector<std::string> of_spec{
      "format", "version", "wavelet", "wavelets", "mode",   "modes",  "levels",    "axes",
      "shape",  "source",  "dec-lo",  "dec-hi",   "rec-lo", "rec-hi", "parameters"};
  Options attributes = source;
  for (const auto& item : stored) {
    if (std::ranges::count(of_spec, item.first) > 0) continue;
    attributes = without(std::move(attributes), item.first);
    attributes.push_back(item);
  }
  return attributes;
}

std::optional<TransformSpec> TransformSpec::from_attributes(const Options& attributes,
                                                            const std::string& transform) {
  const auto* format = find_item<std::string>(attributes, "format");
  if (format == nullptr || !format->starts_with("weft-")) return std::nullopt;
  if (*format != "weft-" + transform) {
    throw InputError(concat("the input has the format ", excerpt(*format), ", and i", transform,
                            " takes what ", transform, " writes"));
  }
  const int latest = latest_version(transform);
  if (const Index found = stored_item<Index>(attributes, "version"); found < 1 || found > latest) {
    throw InputError(concat("the coefficients have format version ", found,
                            ", and this Weft reads up to version ", latest, "; use a newer Weft"));
  }

  TransformOptions options;
  if (has_wavelet(transform)) read_filters(attributes, options);
  options.modes = read_modes(attributes);
  options.levels = stored_count(attributes, "levels", 63);
  options.axes = stored_numbers<int>(attributes, "axes", -WEFT_MAX_DIMS, WEFT_MAX_DIMS);
  const auto table = [&](std::string_view name) {
    const auto* found = find_item<Options>(attributes, name);
    return found != nullptr ? *found : Options();
  };
  return TransformSpec{transform,
                       options.layout(stored_numbers<Index>(attributes, "shape", 1, 0x1p53), {}),
                       table("source"), table("parameters")};
}

}  // namespace weft::wavelets
