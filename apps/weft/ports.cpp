#include "ports.hpp"

#include <algorithm>

#include "common/agreement.hpp"

namespace weft::cli {
namespace {

Output choose_form(const std::vector<PortInfo>& forms, const std::filesystem::path& path) {
  const std::vector<PortKind> kinds = kinds_of(forms);
  const auto format = formats::format_named(path);
  if (const auto kind = format ? formats::kind_for(*format, kinds) : std::nullopt; format && kind) {
    formats::require_encoder(*format);
    return {*std::ranges::find(forms, *kind, &PortInfo::kind), path, *format};
  }
  const bool is_image = kinds == std::vector{PortKind::image};
  throw InputError(concat("cannot write ", formats::quote(path), ": its extension names no ",
                          is_image ? "image format" : "format for this output", "; use one of ",
                          formats::extensions_for(kinds)));
}

formats::Request request_from(const OperationInfo& info, const Settings& settings,
                              Console& console) {
  formats::Request request{
      .note = [&](const std::string& message) { console.log(LogLevel::note, message); },
      .warn = console.warner()};
  if (reading_options(info).empty()) return request;
  request.hdu = to_string(settings.value("hdu"));
  for (const Value& column : settings.value("columns").get<Value::List>()) {
    request.columns.push_back(column.get<std::string>());
  }
  return request;
}

}  // namespace

std::filesystem::path identity_of(const std::filesystem::path& path) {
  return formats::real_path(path);
}

std::vector<PortInfo> forms_of(const OperationInfo& info, const std::string& port) {
  std::vector<PortInfo> forms = info.ports;
  std::erase_if(forms,
                [&](const PortInfo& form) { return form.name != port && form.form_of != port; });
  return forms;
}

std::vector<PortKind> kinds_of(const std::vector<PortInfo>& forms) {
  std::vector<PortKind> kinds(forms.size());
  std::ranges::transform(forms, kinds.begin(), &PortInfo::kind);
  return kinds;
}

// An output may replace an input, but nothing may replace another output, nor a report anything.
std::vector<Output> choose_outputs(const OperationInfo& info, const Settings& settings,
                                   Operation& operation) {
  const auto report = settings.path("report");
  std::vector<Output> outputs;
  for (const PortInfo& port : info.ports) {
    if (port.role == PortRole::output) operation.data(port.name).is_wanted = false;
  }
  for (const PortInfo& port : file_ports(info)) {
    const auto path = settings.path(port.name);
    if (!path) continue;
    bool is_taken = report && identity_of(*report) == identity_of(*path);
    for (const Output& other : outputs) {
      is_taken |= port.role == PortRole::output && identity_of(other.path) == identity_of(*path);
    }
    if (is_taken)
      throw InputError(concat(formats::quote(*path), " is named for two purposes; rename one"));
    if (port.role == PortRole::output)
      outputs.push_back(choose_form(forms_of(info, port.name), *path));
  }
  for (const Output& output : outputs) operation.data(output.port.name).is_wanted = true;
  return outputs;
}

std::vector<formats::Input> bind_inputs(const OperationInfo& info, const Settings& settings,
                                        formats::Paging paging, Operation& operation,
                                        Console& console) {
  const formats::Request request = request_from(info, settings, console);
  std::vector<formats::Input> inputs;
  for (const PortInfo& port : file_ports(info)) {
    if (port.role == PortRole::output) continue;
    const std::vector<PortInfo> forms = forms_of(info, port.name);
    for (const PortInfo& form : forms) operation.data(form.name) = {};  // An earlier run's.
    const auto path = settings.path(port.name);
    const std::string what = concat("the input '", port.name, "'");
    agree_on_value(console.ranks(), what, path.has_value());
    if (!path) continue;
    const auto& [kind, data, is_mapped] =
        inputs.emplace_back(formats::read_data(*path, kinds_of(forms), request, paging));
    const std::string& form = std::ranges::find(forms, kind, &PortInfo::kind)->name;
    agree_on_value(console.ranks(), what, form);
    agree_on_data(console.ranks(), what, data, is_mapped);
    operation.data(form) = data;
    Console::check_interrupt();
  }
  return inputs;
}

}  // namespace weft::cli
