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
  Value(const char* value) : content_(std::string(value)) {}
  Value(std::string value) : content_(std::move(value)) {}
  Value(List value) : content_(IsList{}), list_(std::move(value)) {}
  Value(Table value) : content_(IsTable{}), table_(std::move(value)) {}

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

  // Not defaulted: nvcc would look into Table while Value is still incomplete.
  bool operator==(const Value& other) const {
    return content_ == other.content_ && list_ == other.list_ && table_ == other.table_;
  }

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

inline Value from_c(const weft_value& value) {
  switch (value.type) {
    case WEFT_VALUE_BOOLEAN:
      return value.integer != 0;
    case WEFT_VALUE_INTEGER:
      return value.integer;
    case WEFT_VALUE_REAL:
      return value.real;
    case WEFT_VALUE_TEXT:
      return value.text != nullptr ? value.text : "";
    case WEFT_VALUE_LIST: {
      Value::List list;
      for (std::int64_t i = 0; i < value.count; ++i) list.push_back(from_c(value.items[i]));
      return list;
    }
    case WEFT_VALUE_TABLE: {
      Value::Table table;
      for (std::int64_t i = 0; i < value.count; ++i) {
        table.emplace_back(value.items[i].key, from_c(value.items[i]));
      }
      return table;
    }
    default:
      return {};
  }
}

/// Owns what the C forms of values point to.
class ValueStore {
 public:
  weft_value to_c(const Value& value) {
    weft_value raw{};
    raw.type = static_cast<std::int32_t>(value.type());
    if (const auto* boolean = value.get_if<bool>()) raw.integer = *boolean ? 1 : 0;
    if (const auto* integer = value.get_if<std::int64_t>()) raw.integer = *integer;
    if (const auto* real = value.get_if<double>()) raw.real = *real;
    if (const auto* text = value.get_if<std::string>()) raw.text = keep(*text);

    std::vector<weft_value> items;
    if (const auto* list = value.get_if<Value::List>()) {
      for (const Value& item : *list) items.push_back(to_c(item));
    }
    if (const auto* table = value.get_if<Value::Table>()) {
      for (const auto& [key, item] : *table) items.emplace_back(to_c(item)).key = keep(key);
    }
    raw.count = static_cast<std::int64_t>(items.size());
    raw.items = arrays_.emplace_back(std::move(items)).data();
    return raw;
  }

  const char* keep(const std::string& text) { return texts_.emplace_back(text).c_str(); }

 private:
  std::list<std::string> texts_;
  std::list<std::vector<weft_value>> arrays_;
};

}  // namespace abi
}  // namespace weft
