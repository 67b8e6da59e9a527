// Collects an output from the ranks that hold it, and writes its file.
#pragma once

#include <weft/communicator.hpp>

#include <cstddef>
#include <optional>
#include <vector>

#include "runs/jobs/ports.hpp"

namespace weft::io {

/// Is given an output's path, and the complete file that is about to be renamed to it.
using BeforeRenaming =
    std::function<void(const std::filesystem::path& output, const std::filesystem::path& content)>;

/// Every rank makes the same calls.
class OutputWriter {
 public:
  /// Rank 0 checks that the file can be written, and that replacing an input would lose nothing.
  OutputWriter(Output output, formats::FileOptions options, Communicator& ranks);

  /// Call it after a run. Rank 0 gathers the whole output, unless each rank can write its own rows.
  void collect(const Data& data);

  /// Throws InputError if the format cannot hold what was collected. No file is touched yet.
  void encode();

  void write(Session& session, const BeforeRenaming& before_renaming = {});

  [[nodiscard]] const std::string& port() const { return output_.port.name; }

 private:
  void write_rows(const std::filesystem::path& temporary) const;

  Output output_;
  formats::FileOptions options_;
  Communicator& ranks_;
  std::optional<formats::OutputFile> file_;
  std::optional<formats::ReplacedInput> original_;
  bool takes_rows_;
  bool is_spread_ = false;
  Data data_;
  std::vector<std::vector<std::byte>> storage_;
  formats::Source content_;
};

}  // namespace weft::io
