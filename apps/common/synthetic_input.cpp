#include "common/synthetic_input.hpp"

#include <charconv>
#include <random>
#include <sstream>

namespace weft::cli {

std::optional<SyntheticInput> SyntheticInput::parse(const std::string& text) {
  if (!text.starts_with("noise:") && !text.starts_with("disc:")) return std::nullopt;
  const auto refusal = [&] {
    return InputError(concat(
        "cannot make ", excerpt(text),
        "; write it as noise:512x512x3, with :uint8, :uint16, :float32 or :float64 if you like"));
  };
  SyntheticInput made;
  made.is_disc = text.starts_with("disc:");
  std::istringstream parts(text.substr(text.find(':') + 1));
  std::getline(parts, made.label, ':');
  if (std::string type; std::getline(parts, type)) {
    constexpr std::array types{dtype_of<std::uint8_t>(), dtype_of<std::uint16_t>(),
                               dtype_of<float>(), dtype_of<double>()};
    const auto* found =
        std::ranges::find(types, type, [](weft_dtype one) { return weft::name_of(one); });
    if (found == types.end()) throw refusal();
    made.dtype = *found;
  }
  std::istringstream sizes(made.label + 'x');
  for (std::string size; std::getline(sizes, size, 'x');) {
    const char* end = size.data() + size.size();
    if (std::from_chars(size.data(), end, made.shape.emplace_back()).ptr != end ||
        made.shape.back() < 1)
      throw refusal();
  }
  if (made.shape.size() > WEFT_MAX_DIMS) throw refusal();
  return made;
}

formats::OwnedData SyntheticInput::make() const {
  formats::OwnedData data;
  const Tensor tensor = data.tensor = data.allocate(dtype, shape);
  const Index in_row = tensor.size() / shape[0];
  const Index in_column = in_row / tensor.shape(1);
  const auto offset = [&](Index place, int axis) {
    return (static_cast<double>(place) + 0.5) / static_cast<double>(tensor.shape(axis)) - 0.5;
  };
  std::minstd_rand random(1);  // NOLINT(cert-*): it is meant to repeat.
  visit_pixel_type(tensor, [&]<class T>(T) {
    for (Index i = 0; T & value : std::span(tensor.data<T>(), tensor.size())) {
      const double level =
          !is_disc ? static_cast<double>(random()) / std::minstd_rand::modulus
          : std::hypot(offset(i / in_row, 0), offset(i % in_row / in_column, 1)) < 0.45 ? 1
                                                                                        : 0;
      value = static_cast<T>(level * white<T>);
      ++i;
    }
  });
  return data;
}

}  // namespace weft::cli
