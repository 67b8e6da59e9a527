// The cases that hold for every operation, whatever it computes.
#include <weft/options.hpp>

#include <cmath>

#include "check/generic/trial.hpp"
#include "runs/options/settings.hpp"

namespace weft::conformance {
namespace {

bool is_kebab_case(const std::string& name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos &&
         name[0] != '-';
}

void check_declarations(const std::vector<OptionInfo>& options) {
  for (const OptionInfo& option : options) {
    expect(is_kebab_case(option.name), "the option '", option.name, "' is not in kebab-case");
    expect(!option.help.empty(), "the option '", option.name, "' has no help");
    expect(option.minimum <= option.maximum, "the option '", option.name, "' has an empty range");
    if (!option.required) resolve({option}, {});  // Its default must pass its own checks.
    check_declarations(option.fields);
  }
}

void check_description(const OperationInfo& operation) {
  expect(is_kebab_case(operation.name), "its name is not in kebab-case");
  expect(!operation.summary.empty(), "it has no summary");
  check_declarations(operation.options);
  for (const PortInfo& port : operation.ports) {
    expect(is_kebab_case(port.name), "the port '", port.name, "' is not in kebab-case");
    expect(!port.help.empty(), "the port '", port.name, "' has no help");
  }
  io::all_options(operation);  // Throws if a flag is one of the command's own.
}

/// Each bound and each choice either works or is refused, and what lies beyond is refused.
void check_bounds(const Subject& subject, const OperationInfo& operation) {
  const auto is_taken = [&](const OptionInfo& option, const Value& item) {
    const Value value = option.length > 0 ? Value(Value::List(option.length, item)) : item;
    try {
      Trial(subject, operation, {{option.name, value}}).run({9, 7, 3});
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  for (const OptionInfo& option : operation.options) {
    for (const std::string& choice : option.choices) is_taken(option, choice);
    for (const auto& [bound, outwards] : {std::pair{option.minimum, -1}, {option.maximum, 1}}) {
      if (!(std::abs(bound) < 0x1p52)) continue;
      is_taken(option, bound);
      expect(!is_taken(option, bound + outwards), "'", option.name, "' took ", bound + outwards);
    }
  }
}

void check_shapes(const Subject& subject, const OperationInfo& operation) {
  Trial trial(subject, operation);
  int taken = 0;
  for (const test::Raster& model : std::vector<test::Raster>{{1, 1, 1, 8},
                                                             {1, 19, 3, 8},
                                                             {67, 1, 4, 8},
                                                             {2, 3, 2, 16},
                                                             {33, 31, 3, 16},
                                                             {17, 5, 1, 32},
                                                             {7, 9, 3, 32},
                                                             {5, 4, 4, 64}}) {
    const Results first = trial.run(model);
    taken += first.empty() ? 0 : 1;
    const std::string shape =
        concat("on ", model.width, 'x', model.height, 'x', model.channels, " at ", model.bits);
    for (const int canary : {0x7F, 0xFE, 0x01}) {
      expect(trial.run(model, {canary}) == first, shape,
             " bits, its result depends on an earlier run or on memory outside its input");
    }
    expect(trial.run(model, {.canary = 0x7E, .strides = test::Strides::flipped}) == first, shape,
           " bits, its result depends on its input's strides");
  }
  if (taken == 0) throw Unsupported("it refuses every generated input");
}

}  // namespace

Cases generic_cases(const std::string& operation) {
  // Only the case that runs asks for the description, since that loads the operation's library.
  const auto info = [operation](const Subject& subject) -> const OperationInfo& {
    return subject.registry.provider(operation, subject.backend)->describe(operation);
  };
  return {
      {operation, "descriptors",
       [info](const Subject& subject) { check_description(info(subject)); }},
      {operation, "option bounds",
       [info](const Subject& subject) { check_bounds(subject, info(subject)); }},
      {operation, "awkward shapes, between canaries",
       [info](const Subject& subject) { check_shapes(subject, info(subject)); }},
  };
}

}  // namespace weft::conformance
