// Takes an output from the ranks that hold it to its file.
#pragma once

#include <weft/communicator.hpp>

#include <cstddef>
#include <optional>
#include <vector>

#include "runs/jobs/ports.hpp"

namespace weft::cli {

/// Every rank makes the same calls.
class Result {
 public:
  /// Rank 0 proves that the file can be written, and that an input which it replaces can be kept.
  Result(Output output, formats::FileOptions options, Communicator& ranks);

  /// After a run. Rank 0 gets the whole, unless each rank can write its own rows.
  void collect(Operation& operation);

  /// Throws InputError if the format cannot hold what was collected. No file is touched yet.
  void encode();

  void write(Console& console);

 private:
  void write_rows(const std::filesystem::path& temporary) const;

  Output output_;
  formats::FileOptions options_;
  Communicator& ranks_;
  std::optional<formats::OutputFile> file_;
  std::optional<formats::Original> original_;
  bool takes_rows_;
  bool is_spread_ = false;
  Data data_;
  std::vector<std::vector<std::byte>> storage_;
  formats::Source content_;
};

}  // namespace weft::cli
