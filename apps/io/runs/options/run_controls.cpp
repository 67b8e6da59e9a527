#include "runs/options/run_controls.hpp"

#include <sstream>

namespace weft::io {
namespace {

Shard parse_shard(const std::string& text) {
  std::istringstream words(text);
  words.imbue(std::locale::classic());
  int number = 0;
  int count = 0;
  char slash = 0;
  if (!(words >> number >> slash >> count) || slash != '/' || !words.eof() || number < 1 ||
      number > count)
    throw InputError(concat("--shard takes K/N with K from 1 to N, not ", excerpt(text)));
  return {number - 1, count};
}

}  // namespace

RunControls controls_from(const Settings& settings, const OperationInfo* operation) {
  const auto name = [&](const char* option) {
    return operation != nullptr ? host_name(*operation, option) : option;
  };
  const auto is_set = [&](const char* option) { return settings.value(name(option)).get<bool>(); };
  RunControls controls{.resumes = is_set("resume"),
                       .is_dry = is_set("dry-run"),
                       .input_list = settings.path(name("inputs")),
                       .reports_to_stdout = settings.value("report") == Value("-")};
  if (settings.value(name("inputs")) == Value("-")) controls.input_list = "/dev/stdin";
  if (!controls.reports_to_stdout) controls.report_file = settings.path("report");
  if (const auto* shard = settings.value(name("shard")).get_if<std::string>())
    controls.shard = parse_shard(*shard);
  if (const auto* jobs = settings.value(name("jobs")).get_if<Index>())
    controls.jobs = static_cast<int>(*jobs);
  if (const auto* seconds = settings.value(name("time-limit")).get_if<double>())
    controls.time_limit = *seconds;
  if (is_set("quiet") && is_set("verbose"))
    throw InputError("--quiet and --verbose contradict each other; give one of them");
  if (is_set("quiet")) controls.verbosity = Verbosity::quiet;
  if (is_set("verbose")) controls.verbosity = Verbosity::verbose;
  return controls;
}

}  // namespace weft::io
