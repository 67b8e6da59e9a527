// No other file includes Boost.Program_options.
#include "common/flags.hpp"

#include <weft/options.hpp>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

#include "runs/options/config.hpp"

namespace weft::cli {
namespace {

namespace po = boost::program_options;

po::options_description describe(const std::vector<Flag>& flags) {
  po::options_description description;
  for (const Flag& flag : flags) {
    const std::string names = flag.letter != 0 ? concat(flag.name, ',', flag.letter) : flag.name;
    if (flag.takes == Flag::Takes::nothing) {
      description.add_options()(names.c_str(), "");
      continue;
    }
    auto* value = po::value<std::string>();
    if (flag.takes == Flag::Takes::optional_value) value->implicit_value("true");
    description.add_options()(names.c_str(), value);
  }
  return description;
}

bool is_config(const std::string& word) { return word.ends_with(".toml"); }

/// Whether a switch has taken the config after it for its value, as in `run --resume a.toml`.
bool has_swallowed_config(const po::option& option, const std::vector<Flag>& flags) {
  const auto flag = std::ranges::find(flags, option.string_key, &Flag::name);
  return flag != flags.end() && flag->takes == Flag::Takes::optional_value &&
         option.original_tokens.size() == 2 && is_config(option.value.front());
}

}  // namespace

bool CommandLine::has(const std::string& name) const {
  return std::ranges::find(flags, name, &Entry::name) != flags.end();
}

CommandLine parse_flags(const std::vector<std::string>& words, const std::vector<Flag>& flags,
                        Parsing parsing) {
  namespace style = po::command_line_style;
  const po::options_description description = describe(flags);
  po::command_line_parser parser(words);
  parser.options(description);
  // A prefix that is unique today would stop working when a flag is added.
  if (parsing != Parsing::with_prefixes) parser.style(style::unix_style ^ style::allow_guessing);
  if (parsing == Parsing::known_only) parser.allow_unregistered();

  try {
    CommandLine line;
    bool after_unknown = false;
    for (const po::option& option : parser.run().options) {
      if (option.position_key >= 0) {
        if (!after_unknown || is_config(option.value.front()))
          line.positionals.push_back(option.value.front());
      } else if (has_swallowed_config(option, flags)) {
        line.flags.push_back({option.string_key, "true"});
        line.positionals.push_back(option.value.front());
      } else if (!option.unregistered) {
        if (option.original_tokens.size() > 1 && option.value[0].starts_with("--")) {
          throw InputError(concat("--", option.string_key, " needs a value before ",
                                  abridge(option.value[0], 60)));
        }
        line.flags.push_back({option.string_key, option.value.empty() ? "true" : option.value[0]});
      }
      after_unknown = option.position_key < 0 && option.unregistered && option.value.empty();
    }
    return line;
  } catch (const po::unknown_option& failure) {
    const std::string typed = failure.get_option_name();
    std::vector<std::string> names;
    names.reserve(flags.size());
    for (const Flag& flag : flags) names.push_back("--" + flag.name);
    throw InputError(concat("there is no flag ", abridge(typed, 60),
                            did_you_mean(typed, names, "; see --help")));
  } catch (const po::error& failure) {
    throw InputError(failure.what());
  }
}

std::vector<Flag> flags_for(const std::vector<OptionInfo>& options) {
  using enum Flag::Takes;
  std::vector<Flag> flags{{"help", 'h', nothing}, {"version", 0, nothing}, {"set", 0, value}};
  for (const OptionInfo& option : options) {
    const bool is_switch = option.type == ValueType::boolean && option.length == WEFT_SCALAR;
    flags.push_back({option.name, option.flag, is_switch ? optional_value : value});
  }
  return flags;
}

Options overrides_from(const CommandLine& line) {
  Options overrides;
  Value::List plugins;
  for (const auto& [name, text] : line.flags) {
    if (name == "plugin") {
      plugins.emplace_back(text);
    } else if (name == "set") {
      const std::size_t equals = text.find('=');
      if (equals == std::string::npos) {
        throw InputError(concat("--set takes KEY=VALUE, not ", excerpt(text)));
      }
      const std::string key = text.substr(0, equals);
      const std::string value = text.substr(equals + 1);
      overrides.emplace_back(key, prefixing_errors(concat("--set ", abridge(key, 60), ' '),
                                                   [&] { return io::parse_setting(value); }));
    } else {
      overrides.emplace_back(name, text);
    }
  }
  if (!plugins.empty()) overrides.emplace_back("plugin", plugins);
  return overrides;
}

}  // namespace weft::cli
