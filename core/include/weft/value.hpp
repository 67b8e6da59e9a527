// The value of an option, and its form in the C interface.
#pragma once

#include <weft/abi.h>

#include <concepts>
#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace weft {

/// In the order of Value's alternatives.
enum class ValueType : std::uint8_t {
  none = WEFT_VALUE_NONE,
  boolean = WEFT_VALUE_BOOLEAN,
  integer = WEFT_VALUE_INTEGER,
  real = WEFT_VALUE_REAL,
  text = WEFT_VALUE_TEXT,
  list = WEFT_VALUE_LIST,
  table = WEFT_VALUE_TABLE,
};

class Value {
 public:
  using List = std::vector<Value>;
  using Table = std::vector<std::pair<std::string, Value>>;

  Value() = default;
  Value(bool value) : content_(value) {}
  template <std::integral Integer>
  Value(Integer value) : content_(static_cast<std::int64_t>(value)) {}
  Value(double value) : content_(value) {}
  Value(const char* value);
  Value(std::string value);
  Value(List value);
  Value(Table value);

  // These are not inline, since they would be compiled again in nearly every file.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  [[nodiscard]] ValueType type() const { return static_cast<ValueType>(content_.index()); }

  /// The content as bool, int64_t, double, string, List or Table; null if it is something else.
  template <class T>
  [[nodiscard]] const T* get_if() const {
    if constexpr (std::same_as<T, List>) {
      return type() == ValueType::list ? &list_ : nullptr;
    } else if constexpr (std::same_as<T, Table>) {
      return type() == ValueType::table ? &table_ : nullptr;
    } else {
      return std::get_if<T>(&content_);
    }
  }

  template <class T>
  [[nodiscard]] const T& get() const {
    const T* content = get_if<T>();
    if (content == nullptr) throw std::bad_variant_access();
    return *content;
  }

  bool operator==(const Value& other) const;

 private:
  // The items lie beside the variant, which under nvcc cannot hold a type that is not yet complete.
  using IsList = std::integral_constant<ValueType, ValueType::list>;
  using IsTable = std::integral_constant<ValueType, ValueType::table>;
  std::variant<std::monostate, bool, std::int64_t, double, std::string, IsList, IsTable> content_;
  List list_;
  Table table_;
};

/// Options by name, as in {{"gradient", "max"}, {"at", "10,20"}}. Of two with one name, the later
/// counts.
using Options = Value::Table;

/// Null if the table has no such item, or it is not a T.
template <class T>
const T* find_item(const Value::Table& table, std::string_view name) {
  const T* last = nullptr;
  for (const auto& item : table) {
    if (item.first == name) last = item.second.get_if<T>();
  }
  return last;
}

namespace abi {

Value from_c(const weft_value& value);

/// Owns what the C forms of values point to.
class ValueStore {
 public:
  weft_value to_c(const Value& value);

  const char* keep(const std::string& text);

 private:
  std::list<std::string> texts_;
  std::list<std::vector<weft_value>> arrays_;
};

}  // namespace abi
}  // namespace weft
