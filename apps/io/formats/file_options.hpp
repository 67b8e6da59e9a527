// What the user says about files, where the files themselves do not say it.
#pragma once

#include <weft/tensor.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace weft::formats {

/// Tells the user something that needs no action.
using Note = std::function<void(const std::string&)>;

/// The numbers that stand for black and white, or for the two ends of a sound's full scale.
struct ValueRange {
  double low = 0, high = 1;

  bool operator==(const ValueRange&) const = default;
};

/// Each member up to `is_lossy` is a flag of the `weft` command. A reader or a writer refuses a
/// file rather than guess one.
struct FileOptions {
  std::string hdu{};
  std::optional<Index> page{};  ///< Counted from 1.
  std::string layer{};
  std::vector<Index> labels{};  ///< The values of a mask that select.
  std::vector<std::string> columns{};
  std::optional<char> separator{};  ///< A line feed if every line is a single cell.
  std::optional<char> decimal_mark{};
  std::optional<bool> has_header{};
  std::optional<bool> empty_rows_are_samples{};
  std::optional<ValueRange> range{};
  std::optional<Index> sample_rate{};
  std::optional<int> quality{};  ///< From 1 to 100.
  std::string codec{};           ///< Of a video output.
  std::optional<double> fps{};
  std::string compression{};  ///< Of a TIFF output.
  bool is_lossy = false;      ///< Whether data that a format cannot hold may be dropped.

  int threads = 1;       ///< The most that a reader or a writer may use.
  std::string folder{};  ///< The file's own, where a reader finds the other files that it names.
  Note note = [](const std::string&) {};
};

}  // namespace weft::formats
