#include "runs/jobs/ports.hpp"

#include <algorithm>
#include <set>

#include "runs/agreement.hpp"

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

/// A flag that picks a part of a file, and finds no such file, would leave the user with the whole.
void require_parts_to_exist(const std::vector<formats::Input>& inputs,
                            const formats::FileOptions& options) {
  if (inputs.empty()) return;
  const auto has = [&](formats::Format format) {
    return std::ranges::count(inputs, format, &formats::Input::format) > 0;
  };
  if (!options.hdu.empty() && !has(formats::Format::fits)) {
    throw InputError("--hdu picks an image of a FITS file, and no input is one; leave it out");
  }
  if (!options.columns.empty() && !has(formats::Format::csv)) {
    throw InputError("--columns picks columns of a CSV file, and no input is one; leave it out");
  }
  if (options.page > std::ranges::max_element(inputs, {}, &formats::Input::pages)->pages) {
    throw InputError("no input has as many pages as --page says; leave it out");
  }
}

}  // namespace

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

std::vector<Output> choose_outputs(const OperationInfo& info, const Settings& settings,
                                   Operation& operation) {
  for (const PortInfo& port : info.ports) {
    if (port.role == PortRole::output) operation.data(port.name).is_wanted = false;
  }
  std::vector<Output> outputs;
  std::set<std::filesystem::path> inputs;
  for (const PortInfo& port : file_ports(info)) {
    const auto path = settings.path(port.name);
    if (path && port.role == PortRole::output) {
      outputs.push_back(choose_form(forms_of(info, port.name), *path));
    } else if (path) {
      inputs.insert(formats::real_path(*path));
    }
  }
  for (Output& output : outputs) {
    output.replaces_input = inputs.contains(formats::real_path(output.path));
    operation.data(output.port.name).is_wanted = true;
  }
  return outputs;
}

std::vector<formats::Input> bind_inputs(const OperationInfo& info, const Settings& settings,
                                        const formats::FileOptions& options, Operation& operation,
                                        Console& console) {
  const auto paging =
      console.ranks().ranks() > 1 ? formats::Paging::on_demand : formats::Paging::at_once;
  std::vector<formats::Input> inputs;
  for (const PortInfo& port : file_ports(info)) {
    if (port.role == PortRole::output) continue;
    const std::vector<PortInfo> forms = forms_of(info, port.name);
    for (const PortInfo& form : forms) operation.data(form.name) = {};  // An earlier run's.
    const auto path = settings.path(port.name);
    const std::string what = concat("the input '", port.name, "'");
    agree_on_value(console.ranks(), what, path.has_value());
    if (!path) continue;
    const formats::Input& input =
        inputs.emplace_back(formats::read_data(*path, kinds_of(forms), options, paging));
    const std::string& form = std::ranges::find(forms, input.kind, &PortInfo::kind)->name;
    agree_on_value(console.ranks(), what, form);
    agree_on_data(console.ranks(), what, input.data, input.is_mapped);
    operation.data(form) = input.data;
    Console::check_interrupt();
  }
  require_parts_to_exist(inputs, options);
  return inputs;
}

}  // namespace weft::cli
