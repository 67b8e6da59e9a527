// The files that an operation's options name, such as a scene's meshes, read into its ports.
#pragma once

#include <weft/operation.hpp>

#include <map>

#include "samples/array.hpp"
#include "runs/options/settings.hpp"

namespace weft::cli {

struct NamedFile {
  std::string option;  ///< The operation's option that it lies within.
  std::string port;    ///< That it is read into.
  std::string text;    ///< As the user wrote it.
  std::filesystem::path path;
};

std::vector<NamedFile> files_named_by(const OperationInfo& info, const Settings& settings);

/// It must outlive the runs.
class NamedFiles {
 public:
  /// Throws InputError if one cannot be read, or if the ranks' differ.
  NamedFiles(const OperationInfo& info, const Settings& settings, Operation& operation,
             Communicator& ranks);

 private:
  std::map<std::string, formats::OwnedData> ports_;
};

}  // namespace weft::cli
