// The description of a transform that is stored beside its bands, so that the inverse needs no
// flags. docs/coefficients.md has the formats.
#pragma once

#include <wavelets/transforms/options.hpp>

#include <algorithm>

namespace weft::wavelets {

struct TransformSpec {
  std::string transform;  ///< The name of the forward operation.
  Layout layout;
  Options source;        ///< The attributes of the signal.
  Options parameters{};  ///< The attributes that only this kind of transform has.

  [[nodiscard]] Options to_attributes() const;

  /// Those of the source, and those of `stored` that a host has added about the file.
  [[nodiscard]] Options attributes_of_inverse(const Options& stored) const;

  /// Returns nothing if they hold no spec. Throws InputError if it is damaged, of a later version,
  /// or of another transform.
  static std::optional<TransformSpec> from_attributes(const Options& attributes,
                                                      const std::string& transform);
};

template <class T>
Value::List list_of(const std::vector<T>& items) {
  return {items.begin(), items.end()};
}

// The rest reads one attribute, and throws InputError if it is missing or damaged.

[[noreturn]] void refuse_attribute(std::string_view name);

template <class T>
const T& stored_item(const Options& attributes, std::string_view name) {
  const T* found = find_item<T>(attributes, name);
  if (found == nullptr) refuse_attribute(name);
  return *found;
}

int stored_count(const Options& attributes, std::string_view name, int most);
std::vector<int> stored_counts(const Options& attributes, std::string_view name, int most);
std::vector<std::string> stored_words(const Options& attributes, std::string_view name);

/// `choices` has the names of the enum's values.
template <class Enum>
Enum stored_choice(const Options& attributes, std::string_view name,
                   const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, stored_item<std::string>(attributes, name));
  if (found == choices.end()) refuse_attribute(name);
  return static_cast<Enum>(found - choices.begin());
}

}  // namespace weft::wavelets
