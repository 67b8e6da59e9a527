#include <weft/value.hpp>

namespace weft {

Value::Value(const char* value) : content_(std::string(value)) {}
Value::Value(std::string value) : content_(std::move(value)) {}
Value::Value(List value) : content_(IsList{}), list_(std::move(value)) {}
Value::Value(Table value) : content_(IsTable{}), table_(std::move(value)) {}

Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

bool Value::operator==(const Value& other) const {
  return content_ == other.content_ && list_ == other.list_ && table_ == other.table_;
}

namespace abi {

Value from_c(const weft_value& value) {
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

weft_value ValueStore::to_c(const Value& value) {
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

const char* ValueStore::keep(const std::string& text) { return texts_.emplace_back(text).c_str(); }

}  // namespace abi

}  // namespace weft
