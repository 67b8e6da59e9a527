#include <wavelets/transforms/transform_spec.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

template <class T>
Value::List list_of(const std::vector<T>& numbers) {
  return {numbers.begin(), numbers.end()};
}

[[noreturn]] void refuse_item(std::string_view name) {
  throw InputError(concat("the input's attribute '", name, "' is missing or damaged"));
}

template <class T>
const T& item(const Options& attributes, std::string_view name) {
  const T* found = find_item<T>(attributes, name);
  if (found == nullptr) refuse_item(name);
  return *found;
}

template <class T>
std::vector<T> numbers(const Options& attributes, std::string_view name, double least,
                       double most) {
  std::vector<T> found;
  for (const Value& value : item<Value::List>(attributes, name)) {
    const auto* real = std::is_integral_v<T> ? nullptr : value.get_if<double>();
    if (real == nullptr && value.type() != ValueType::integer) refuse_item(name);
    const double number = real != nullptr ? *real : static_cast<double>(value.get<Index>());
    if (number < least || number > most) refuse_item(name);
    found.push_back(static_cast<T>(number));
  }
  if (found.empty()) refuse_item(name);
  return found;
}

}  // namespace

Options TransformSpec::to_attributes() const {
  const FilterBank& bank = layout.bank();
  Options attributes{{"format", format},
                     {"version", version},
                     {"wavelet", bank.name},
                     {"mode", mode_names()[static_cast<int>(layout.mode())]},
                     {"levels", layout.levels()},
                     {"axes", list_of(layout.axes_as_given())},
                     {"shape", list_of(layout.shape())},
                     {"source", source}};
  if (bank.name == FilterBank::custom_name) {
    attributes.insert(attributes.end(), {{"dec-lo", list_of(bank.dec_lo)},
                                         {"dec-hi", list_of(bank.dec_hi)},
                                         {"rec-lo", list_of(bank.rec_lo)},
                                         {"rec-hi", list_of(bank.rec_hi)}});
  }
  return attributes;
}

Options TransformSpec::other_attributes(Options attributes) {
  for (const char* name : {"format", "version", "wavelet", "mode", "levels", "axes", "shape",
                           "source", "dec-lo", "dec-hi", "rec-lo", "rec-hi"}) {
    attributes = without(std::move(attributes), name);
  }
  return attributes;
}

std::optional<TransformSpec> TransformSpec::from_attributes(const Options& attributes) {
  const auto* kind = find_item<std::string>(attributes, "format");
  if (kind == nullptr || *kind != format) return std::nullopt;
  if (const Index found = item<Index>(attributes, "version"); found != version) {
    throw InputError(concat("the coefficients have format version ", found,
                            ", and this Weft reads version ", version, "; use a newer Weft"));
  }

  TransformOptions options;
  options.wavelet = item<std::string>(attributes, "wavelet");
  options.levels = static_cast<int>(std::clamp<Index>(item<Index>(attributes, "levels"), -1, 64));
  options.axes = numbers<int>(attributes, "axes", -WEFT_MAX_DIMS, WEFT_MAX_DIMS);
  const std::vector<std::string> modes = mode_names();
  const auto mode = std::ranges::find(modes, item<std::string>(attributes, "mode"));
  if (mode == modes.end()) refuse_item("mode");
  options.mode = static_cast<Mode>(mode - modes.begin());
  if (options.wavelet == FilterBank::custom_name) {
    constexpr double most = std::numeric_limits<double>::max();
    options.dec_lo = numbers<double>(attributes, "dec-lo", -most, most);
    options.dec_hi = numbers<double>(attributes, "dec-hi", -most, most);
    options.rec_lo = numbers<double>(attributes, "rec-lo", -most, most);
    options.rec_hi = numbers<double>(attributes, "rec-hi", -most, most);
  }
  const auto* signal = find_item<Options>(attributes, "source");
  return TransformSpec{options.layout(numbers<Index>(attributes, "shape", 1, 0x1p53), {}),
                       signal != nullptr ? *signal : Options()};
}

}  // namespace weft::wavelets
