// Operations take float pictures with white at 1. Files often hold them on another scale, such as 0
// to 255, and most formats do not say which.
#pragma once

#include <weft/operation.hpp>

#include <map>

#include "samples/array.hpp"

namespace weft::io {

class PictureRange {
 public:
  /// Rescales the operation's float images from `range` to 0 to 1. Without a range, it throws
  /// InputError if the result would depend on a guess at their scale. It must outlive the
  /// operation's runs.
  PictureRange(const OperationInfo& info, Operation& operation,
               std::optional<formats::ValueRange> range);

  /// After a run, rescales its float images back to the inputs' scale. A second call does nothing.
  void restore_outputs();

 private:
  void rescale(const PortInfo& port, formats::ValueRange from, formats::ValueRange to);

  const OperationInfo& info_;
  Operation& operation_;
  std::optional<formats::ValueRange> applied_;
  std::map<std::string, formats::OwnedData> copies_;  // The keys are port names.
};

}  // namespace weft::io
