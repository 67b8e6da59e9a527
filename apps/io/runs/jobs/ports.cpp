#include "runs/jobs/ports.hpp"

#include <algorithm>
#include <set>

#include "runs/agreement.hpp"

namespace weft::io {

Output choose_form(const std::vector<PortInfo>& forms, const std::filesystem::path& path) {
  const std::vector<PortKind> kinds = kinds_of(forms);
  const formats::Format& format = formats::output_format(path, kinds);
  const PortKind kind = formats::kind_for(format, kinds).value_or(kinds[0]);
  return {*std::ranges::find(forms, kind, &PortInfo::kind), path, &format};
}

void require_parts_to_exist(const std::vector<formats::Input>& inputs,
                            const formats::FileOptions& options) {
  if (inputs.empty()) return;
  const auto applies = [&](const char* option) {
    return std::ranges::any_of(
        inputs, [&](const formats::Input& input) { return input.format->part_option == option; });
  };
  if (!options.hdu.empty() && !applies("hdu")) {
    throw InputError("--hdu picks an image of a FITS file, and no input is one; leave it out");
  }
  if (!options.columns.empty() && !applies("columns")) {
    throw InputError("--columns picks columns of a CSV file, and no input is one; leave it out");
  }
  if (options.page > std::ranges::max_element(inputs, {}, &formats::Input::pages)->pages) {
    throw InputError("no input has as many pages as --page says; leave it out");
  }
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

void clear_file_inputs(const OperationInfo& info, Operation& operation) {
  for (const PortInfo& port : file_ports(info)) {
    if (port.role == PortRole::output) continue;
    for (const PortInfo& form : forms_of(info, port.name)) operation.data(form.name) = {};
  }
}

std::vector<formats::Input> bind_inputs(const OperationInfo& info, const Settings& settings,
                                        const formats::FileOptions& options, Operation& operation,
                                        Session& session) {
  const auto paging =
      session.ranks().ranks() > 1 ? formats::Paging::on_demand : formats::Paging::at_once;
  clear_file_inputs(info, operation);
  std::vector<formats::Input> inputs;
  for (const PortInfo& port : file_ports(info)) {
    if (port.role == PortRole::output) continue;
    const std::vector<PortInfo> forms = forms_of(info, port.name);
    const auto path = settings.path(port.name);
    const std::string what = concat("the input '", port.name, "'");
    agree_on_value(session.ranks(), what, path.has_value());
    if (!path) continue;
    const formats::Input& input =
        inputs.emplace_back(formats::read_data(*path, kinds_of(forms), options, paging));
    const std::string& form = std::ranges::find(forms, input.kind, &PortInfo::kind)->name;
    agree_on_value(session.ranks(), what, form);
    agree_on_data(session.ranks(), what, input.data, input.is_mapped);
    operation.data(form) = input.data;
    check_stop();
  }
  require_parts_to_exist(inputs, options);
  return inputs;
}

}  // namespace weft::io
