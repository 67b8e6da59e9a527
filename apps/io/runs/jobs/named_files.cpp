#include "runs/jobs/named_files.hpp"

#include <algorithm>

#include "formats/data_file.hpp"
#include "runs/agreement.hpp"
#include "runs/options/nested_values.hpp"

namespace weft::io {
namespace {

/// Joins the float64 triangles of the meshes that have them into the port's tensor. An attribute
/// for each mesh gives its first triangle there, and its number of triangles.
void join_exact_triangles(const Data& exact, formats::OwnedData& port) {
  Index count = 0;
  for (const auto& [name, triangles] : exact.arrays) {
    port.attributes.emplace_back(name, Value::List{count, triangles.shape(0)});
    count += triangles.shape(0);
  }
  port.tensor = port.allocate(dtype_of<double>(), {count, 3, 3});
  auto* next = port.tensor.data<double>();
  for (const auto& [name, triangles] : exact.arrays)
    next = std::copy_n(triangles.data<double>(), triangles.size(), next);
}

}  // namespace

std::vector<NamedFile> files_named_by(const OperationInfo& info, const Settings& settings) {
  std::vector<NamedFile> files;
  for (const OptionInfo& option : info.options) {
    if (!names_files(option)) continue;
    with_files_renamed(
        option, settings.value(option.name), option.name,
        [&](const OptionInfo& field, const std::string&, const std::string& text) {
          files.push_back({option.name, field.read_into, text, settings.locate(option.name, text)});
          return text;
        });
  }
  return files;
}

NamedFiles::NamedFiles(const OperationInfo& info, const Settings& settings, Operation& operation,
                       Communicator& ranks) {
  std::map<std::string, std::filesystem::path>
      paths;                          // The keys are the paths as the user wrote them.
  std::map<std::string, Data> exact;  // By port.
  for (const NamedFile& file : files_named_by(info, settings)) {
    const std::filesystem::path& first = paths.emplace(file.text, file.path).first->second;
    if (formats::real_path(first) != formats::real_path(file.path)) {
      throw InputError(concat('\'', file.text, "' means both ", formats::quote(first), " and ",
                              formats::quote(file.path), "; give one of them its whole path"));
    }
    formats::OwnedData& port = ports_[file.port];
    if (port.array(file.text)) continue;
    const formats::OwnedData mesh =
        formats::read_data(file.path, {{PortKind::meshes}}, {}, formats::Paging::at_once).data;
    port.arrays.emplace_back(file.text, mesh.tensor);
    port.memory.insert(port.memory.end(), mesh.memory.begin(), mesh.memory.end());
    if (const Tensor triangles = mesh.array("float64"))
      exact[file.port].arrays.emplace_back(file.text, triangles);
  }
  for (const auto& [port, arrays] : exact) join_exact_triangles(arrays, ports_[port]);
  for (const auto& [port, data] : ports_) {
    agree_on_data(ranks, concat("the input '", port, "'"), data);
    operation.data(port) = data;
  }
}

}  // namespace weft::io
