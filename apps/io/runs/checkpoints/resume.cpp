#include "runs/checkpoints/resume.hpp"

#include "formats/json/json.hpp"
#include "runs/folders/frame_files.hpp"
#include "runs/jobs/named_files.hpp"
#include "runs/options/nested_values.hpp"
#include "runs/options/path_text.hpp"

namespace weft::io {
namespace {

constexpr Index options_version = 1;

StoredOptions parse_options(const std::string& text, const std::filesystem::path& folder) {
  const Options stored = formats::parse_attributes(text);
  if (const auto* version = find_item<Index>(stored, "version");
      version != nullptr && *version != options_version)
    throw Error("its options have the format of a later Weft; use that one");
  const auto* values = find_item<Options>(stored, "values");
  const auto* bases = find_item<Options>(stored, "bases");
  if (values == nullptr || bases == nullptr) throw Error("its options are damaged");
  StoredOptions options{.source = {}, .values = *values};
  for (const auto& [name, base] : *bases)
    options.bases[name] = tidy_path(folder_before_moving(folder) / to_string(base));
  return options;
}

/// Recovers options from a checkpoint of release 1.0, which stores none. Its attributes hold those
/// that must not change, and the files of its frame show which ports were written.
StoredOptions infer_options(const OperationInfo& operation, const Checkpoint& saved,
                            const std::filesystem::path& folder) {
  StoredOptions options;
  for (const char* table : {"scene", "identity"}) {
    if (const auto* values = find_item<Options>(saved.state.attributes, table))
      options.values.insert(options.values.end(), values->begin(), values->end());
  }
  Value::List written;
  for (const PortInfo& port : operation.ports) {
    const std::string name = frame_name(port, saved.frame);
    if (frame_in(port, name) && std::filesystem::exists(folder / name))
      written.emplace_back(port.name);
  }
  if (!written.empty()) options.values.emplace_back("write", written);
  return options;
}

/// An environment's id of the form MODULE:ID makes Python import that module. It is given as
/// NAME:MODULE:ID, or as id=MODULE:ID.
bool may_name_a_module(const OptionInfo& option, const Value& value) {
  if (const auto* text = value.get_if<std::string>())
    return option.read_into.empty() && text->find_first_of(":=") < text->rfind(':') &&
           text->rfind(':') != std::string::npos;
  if (const auto* list = value.get_if<Value::List>())
    return std::ranges::any_of(*list,
                               [&](const Value& item) { return may_name_a_module(option, item); });
  const auto* table = value.get_if<Options>();
  for (std::size_t i = 0; table != nullptr && i < table->size(); ++i) {
    if (may_name_a_module(option.fields.at(i), (*table)[i].second)) return true;
  }
  return false;
}

}  // namespace

bool asks_to_resume(const OperationInfo& operation, const Settings& settings) {
  return has_checkpoint(operation) && settings.value(host_name(operation, "resume")).get<bool>();
}

std::optional<std::filesystem::path> checkpoint_path(const OperationInfo& operation,
                                                     const Settings& settings) {
  if (!has_checkpoint(operation)) return std::nullopt;
  if (operation.bakes()) {
    const auto folder = settings.path("output");
    return folder ? std::optional(*folder / Checkpoint::file_name) : std::nullopt;
  }
  for (const PortInfo& port : file_ports(operation)) {
    const auto output = port.role == PortRole::output ? settings.path(port.name) : std::nullopt;
    if (std::error_code ignored; output && !std::filesystem::is_other(*output, ignored) &&
                                 !output->native().starts_with("/dev/std"))
      return concat(output->string(), '.', Checkpoint::file_name);
  }
  return std::nullopt;
}

std::optional<std::filesystem::path> checkpoint_to_resume(const OperationInfo& operation,
                                                          Settings settings) {
  if (!has_checkpoint(operation)) return std::nullopt;
  std::vector<OptionInfo> options = port_options(operation);
  std::ranges::move(folder_options(operation), std::back_inserter(options));
  std::ranges::move(run_options(operation), std::back_inserter(options));
  for (OptionInfo& option : options) option.required = false;
  settings.resolve_known(options);
  return asks_to_resume(operation, settings) ? checkpoint_path(operation, settings) : std::nullopt;
}

std::vector<OptionInfo> stored_options(const OperationInfo& operation) {
  std::vector<OptionInfo> left_out = host_options();
  std::ranges::move(renamed_for(operation, run_options()), std::back_inserter(left_out));
  left_out.push_back({host_name(operation, "overwrite"), ""});
  if (operation.bakes()) left_out.push_back({"output", ""});
  for (const PortInfo& port : file_ports(operation)) {
    if (port.role == PortRole::output) left_out.push_back({port.name, ""});
  }
  std::vector<OptionInfo> options = all_options(operation);
  std::erase_if(options, [&](const OptionInfo& option) { return declares(left_out, option.name); });
  return options;
}

StoredOptions options_to_pass_on(const OperationInfo& operation, const Settings& settings) {
  StoredOptions options;
  for (const OptionInfo& option : stored_options(operation)) {
    if (const Value& value = settings.value(option.name); value != Value())
      options.values.emplace_back(option.name, value);
  }
  for (const PortInfo& port : file_ports(operation)) {
    if (port.role != PortRole::output && settings.value(port.name) != Value())
      options.bases[port.name] = settings.base_of(port.name);
  }
  for (const NamedFile& file : files_named_by(operation, settings))
    options.bases[file.option] = settings.base_of(file.option);
  return options;
}

std::string format_options(const OperationInfo& operation, const Settings& settings,
                           const Origin& origin) {
  StoredOptions options = options_to_pass_on(operation, settings);
  const std::filesystem::path folder = formats::real_path(
      folder_before_moving(checkpoint_path(operation, settings).value_or("").parent_path()));
  // The paths of a record lead through its folder, which may be deleted before this run is resumed.
  const std::optional<Config>& config = settings.config();
  const bool is_repeat = config && config->record() != nullptr;
  for (auto& item : options.values) {
    const std::string& name = item.first;
    const auto spell = [&](const std::string& text) {
      return literal_text(path_seen_from(folder, settings.locate(name, text)));
    };
    const auto option = std::ranges::find(operation.options, name, &OptionInfo::name);
    if (!options.bases.contains(name) || (option != operation.options.end() && !is_repeat))
      continue;
    item.second = option == operation.options.end()
                      ? spell(item.second.get<std::string>())
                      : with_files_renamed(*option, item.second, name,
                                           [&](const auto&, const auto&, const std::string& text) {
                                             return spell(text);
                                           });
    options.bases[name] = folder;
  }
  Options bases;
  for (const auto& [name, base] : options.bases)
    bases.emplace_back(name, formats::real_path(base).lexically_relative(folder).string());
  const std::vector<std::string>& sums = origin.summed_metrics;
  return formats::format_value(Options{{"version", options_version},
                                       {"values", options.values},
                                       {"bases", bases},
                                       {"inputs", origin.inputs},
                                       {"sums", Value::List(sums.begin(), sums.end())}});
}

Origin origin_in(const Options& stored) {
  Origin origin;
  if (const auto* inputs = find_item<Options>(stored, "inputs")) origin.inputs = *inputs;
  if (const auto* sums = find_item<Value::List>(stored, "sums"))
    std::ranges::transform(*sums, std::back_inserter(origin.summed_metrics), to_string);
  return origin;
}

void inherit_stored_options(const OperationInfo& operation, Settings& settings) {
  // Any other checkpoint is removed at the end, and the same command would then mean another run.
  if (!operation.bakes()) return;
  const std::filesystem::path file = checkpoint_to_resume(operation, settings).value_or("");
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return;
  const Checkpoint saved = Checkpoint::open(file, operation.name);
  StoredOptions stored = formats::reading(file, [&] {
    return saved.options.empty() ? infer_options(operation, saved, file.parent_path())
                                 : parse_options(saved.options, file.parent_path());
  });
  stored.source = formats::quote(file);

  std::vector<OptionInfo> declared = stored_options(operation);
  std::erase_if(declared, [&](const OptionInfo& option) {
    return settings.is_given(option.name) ||
           std::ranges::count(stored.values, option.name, &Options::value_type::first) == 0;
  });
  settings.inherit(std::move(stored), declared);
  for (const OptionInfo& option : declared) {
    const Value& value = settings.value(option.name);
    if (value == option.default_value || !may_name_a_module(option, value)) continue;
    throw InputError(concat(formats::quote(file), " has --", option.name, ' ',
                            abridge(to_string(value), 200),
                            ", which may make Python import a module; if you trust that module, "
                            "give --",
                            option.name, " again"));
  }
}

std::vector<std::string> flags_left_at_defaults(const OperationInfo& operation,
                                                const Settings& settings, const Checkpoint& saved) {
  if (!saved.options.empty()) return {};
  const Options known =
      infer_options(operation, saved, settings.path("output").value_or("")).values;
  std::vector<std::string> flags;
  for (const OptionInfo& option : stored_options(operation)) {
    if (!settings.is_given(option.name) &&
        std::ranges::count(known, option.name, &Options::value_type::first) == 0)
      flags.push_back("--" + option.name);
  }
  return flags;
}

}  // namespace weft::io
