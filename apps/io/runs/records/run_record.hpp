// An output folder's run.toml, which says how the folder was made and is a config that repeats it.
// docs/records.md has the format.
#pragma once

#include <weft/io/report.hpp>

#include <filesystem>

namespace weft::io {

inline constexpr const char* usual_record_name = "run.toml";

struct RunRecord {
  std::string operation{};  ///< Empty for [[step]] tables.
  Options options{};
  std::vector<InputRecord> inputs{};  ///< With paths that start in the record's folder.
  Options place{};        ///< The backend, the threads and the ranks, for one operation.
  Options chosen{};       ///< What the operation has chosen for the options that were left out.
  Value::List changes{};  ///< The resumes that a repeat would differ by.

  [[nodiscard]] std::string text() const;
};

/// "run.toml", unless the folder has a config of the user's under that name.
std::string record_name_in(const std::filesystem::path& folder);

bool is_record_name(const std::string& name);

/// Those of the record in the folder; none if it has no record that can be read.
Value::List recorded_changes(const std::filesystem::path& folder);

}  // namespace weft::io
