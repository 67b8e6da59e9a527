#include "check/request.hpp"

#include <algorithm>

#include "common/flags.hpp"
#include "runs/options/settings.hpp"

namespace weft::conformance {

Request::Request(const test::Words& words) : arguments(words) {
  constexpr auto nothing = cli::Flag::Takes::nothing;
  const std::vector<cli::Flag> flags{{"help", 'h', nothing},
                                     {"backend", 'b'},
                                     {"threads", 'c'},
                                     {"device"},
                                     {"block-size", 'z'},
                                     {"plugin"},
                                     {"config"},
                                     {"set"},
                                     {"only"},
                                     {"time-limit"},
                                     {"launcher"},
                                     {"case"},
                                     {"handed-over"},
                                     {"list", 0, nothing}};
  const cli::CommandLine line = cli::parse_flags(words, flags, cli::Parsing::strict);
  wants_help = line.has("help");
  if (wants_help) return;
  if (line.positionals.size() != 1) {
    throw InputError("name one backend, plugin or library, as in `weft check omp`");
  }
  subject = line.positionals[0];
  names_backend = line.has("backend");
  lists_cases = line.has("list");
  cli::CommandLine assignments;
  for (const auto& [name, value] : line.flags) {
    if (name == "plugin") plugins.emplace_back(value);
    if (name == "config") configs.emplace_back(value);
    if (name == "set") assignments.flags.push_back({name, value});
    if (name == "only") only.push_back(value);
    if (name == "launcher") launcher = test::words(value);
    if (name == "handed-over") handed_over = value;
    if (name == "case") case_numbers.push_back(std::stoul(value));
  }
  overrides = cli::overrides_from(assignments);
  if (configs.empty() && !overrides.empty())
    throw InputError("--set changes a config, and there is none; add --config FILE");

  std::vector<OptionInfo> options = io::host_options();
  options.push_back(
      {.name = "time-limit", .type = ValueType::real, .default_value = 120, .minimum = 0.1});
  io::Settings settings(std::nullopt, cli::overrides_from(line));
  settings.resolve_known(options);
  placement = io::placement_from(settings);
  time_limit = settings.value("time-limit").get<double>();
}

bool Request::names_library() const {
  return subject.ends_with(".so") || subject.find('/') != std::string::npos;
}

bool Request::selects(const std::string& name) const {
  const auto is_in_name = [&](const std::string& part) {
    return name.find(part) != std::string::npos;
  };
  return only.empty() || std::any_of(only.begin(), only.end(), is_in_name);
}

}  // namespace weft::conformance
