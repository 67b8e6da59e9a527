#include "named_files.hpp"

#include "common/agreement.hpp"
#include "formats/files.hpp"
#include "formats/mesh_file.hpp"

namespace weft::cli {

NamedFiles::NamedFiles(const OperationInfo& info, const Settings& settings, Operation& operation,
                       Communicator& ranks) {
  for (const OptionInfo& option : info.options)
    read(option, settings.value(option.name), option.name, settings);
  for (const auto& [port, data] : ports_) {
    agree_on_data(ranks, concat("the input '", port, "'"), data);
    operation.data(port) = data;
  }
}

void NamedFiles::read(const OptionInfo& option, const Value& value, const std::string& key,
                      const Settings& settings) {
  if (const auto* list = value.get_if<Value::List>()) {
    for (const Value& item : *list) read(option, item, key, settings);
  } else if (const auto* table = value.get_if<Options>()) {
    for (std::size_t i = 0; i < table->size(); ++i)
      read(option.fields.at(i), (*table)[i].second, key, settings);
  } else if (const auto* text = value.get_if<std::string>();
             text != nullptr && !option.read_into.empty()) {
    const std::filesystem::path path = settings.locate(key, value);
    const std::filesystem::path& first = paths_.emplace(*text, path).first->second;
    if (std::filesystem::absolute(first).lexically_normal() !=
        std::filesystem::absolute(path).lexically_normal()) {
      throw InputError(concat('\'', *text, "' means both ", formats::quote(first), " and ",
                              formats::quote(path), "; give one of them its whole path"));
    }
    formats::OwnedData& port = ports_[option.read_into];
    if (port.array(*text)) return;
    const formats::OwnedData mesh = formats::read_mesh(path);
    port.arrays.emplace_back(*text, mesh.tensor);
    port.storage.insert(port.storage.end(), mesh.storage.begin(), mesh.storage.end());
  }
}

}  // namespace weft::cli
