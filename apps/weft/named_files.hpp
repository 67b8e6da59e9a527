// The files that an operation's options name, such as a scene's meshes, read into its ports.
#pragma once

#include <weft/operation.hpp>

#include <map>

#include "formats/array.hpp"
#include "settings.hpp"

namespace weft::cli {

/// It must outlive the runs.
class NamedFiles {
 public:
  /// Throws InputError if one cannot be read, or if the ranks' differ.
  NamedFiles(const OperationInfo& info, const Settings& settings, Operation& operation,
             Communicator& ranks);

 private:
  /// Those within `value`, which is part of the setting `key`.
  void read(const OptionInfo& option, const Value& value, const std::string& key,
            const Settings& settings);

  std::map<std::string, formats::OwnedData> ports_;
  std::map<std::string, std::filesystem::path> paths_;  // By the user's text.
};

}  // namespace weft::cli
