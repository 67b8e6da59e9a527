#include <weft/options.hpp>

#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

OptionInfo option(ValueType type, int length = WEFT_SCALAR) {
  OptionInfo info;
  info.name = "x";
  info.type = type;
  info.length = length;
  return info;
}

Value accept(const OptionInfo& info, const Value& value) {
  return resolve({info}, {{"x", value}}).at(0).second;
}

std::string refusal(const OptionInfo& info, const Value& value) {
  return message_of<OptionError>([&] { accept(info, value); });
}

}  // namespace

TEST_SUITE_BEGIN("core");

TEST_CASE("numbers are taken as people write them") {
  for (const Value& thousand :
       {Value(1000), Value(1000.0), Value("1000"), Value("1e3"), Value(" +1000 ")}) {
    CHECK(accept(option(ValueType::integer), thousand) == Value(1000));
    CHECK(accept(option(ValueType::real), thousand) == Value(1000.0));
  }
  CHECK(accept(option(ValueType::integer), "9007199254740993") == Value(9007199254740993));
}

TEST_CASE("what is no number is refused") {
  for (const Value& bad :
       {Value("12x"), Value(""), Value("1,5"), Value(true), Value("nan"), Value("+-1")}) {
    CHECK(refusal(option(ValueType::integer), bad) == Containing{"must be a whole number"});
    CHECK(refusal(option(ValueType::real), bad) == Containing{"must be a finite number"});
  }
  CHECK(refusal(option(ValueType::integer), 1.5) == Containing{"not '1.5'"});
  CHECK(refusal(option(ValueType::integer), "1e30") == Containing{"whole number"});
}

TEST_CASE("bounds include their ends") {
  OptionInfo info = option(ValueType::integer);
  info.minimum = 1;
  info.maximum = 5;
  CHECK(accept(info, 1) == Value(1));
  CHECK(accept(info, 5) == Value(5));
  CHECK(refusal(info, 0) == Containing{"at least 1, not '0'"});
  CHECK(refusal(info, 6) == Containing{"at most 5"});
}

TEST_CASE("a list comes from a list or from text with commas") {
  const OptionInfo pair = option(ValueType::integer, 2);
  CHECK(accept(pair, "-3, 4") == Value(Value::List{-3, 4}));
  CHECK(accept(pair, Value::List{-3.0, "4"}) == Value(Value::List{-3, 4}));
  CHECK(refusal(pair, "3") == Containing{"2 values"});
  CHECK(refusal(pair, "3,4,") == Containing{"2 values"});
  CHECK(refusal(pair, "3,y") == Containing{"'x[1]' must be a whole number"});
}

TEST_CASE("choices, defaults, and later values") {
  OptionInfo info = option(ValueType::text);
  info.choices = {"red", "green"};
  info.default_value = "red";
  CHECK(resolve({info}, {}).at(0).second == Value("red"));
  CHECK(resolve({info}, {{"x", "blue"}, {"x", "green"}}).at(0).second == Value("green"));
  CHECK(refusal(info, "blue") == Containing{"one of red, green"});
}

TEST_CASE("an error in a list of tables has its whole path") {
  OptionInfo radius = option(ValueType::real);
  radius.name = "radius";
  radius.required = true;
  OptionInfo balls = option(ValueType::table, WEFT_ANY_LENGTH);
  balls.fields = {radius};
  const Value good = Options{{"radius", 1}};
  CHECK(refusal(balls, Value::List{good, Options{}}) == Containing{"'x[1].radius' is required"});
  CHECK(refusal(balls, Value::List{good, Options{{"raduis", 1}}}) ==
        Containing{"'x[1].raduis' is unknown; did you mean 'radius'?"});
}

TEST_CASE("a value comes back whole from its C form") {
  const Value value =
      Options{{"a", Value::List{1, 2.5, "three", false}}, {"b", Options{{"c", Value()}}}};
  abi::ValueStore store;
  CHECK(abi::from_c(store.to_c(value)) == value);
}
