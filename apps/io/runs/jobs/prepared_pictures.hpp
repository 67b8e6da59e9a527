// Operations take pictures in one colour space, and float pictures with white at 1. Files often
// hold floats on another scale, such as 0 to 255, and most formats do not say which.
#pragma once

#include <weft/operation.hpp>

#include <map>

#include "samples/array.hpp"

namespace weft::io {

class PreparedPictures {
 public:
  /// The extremes of each float image that lies on a device, by port name.
  using Extremes = std::map<std::string, formats::ValueRange>;

  /// Rescales the operation's float images from `options.range` to 0 to 1. Without a range, it
  /// throws InputError if the result would depend on a guess at their scale. Then it converts the
  /// input images to the colour space of the last one. It must outlive the operation's runs.
  PreparedPictures(const OperationInfo& info, Operation& operation,
                   const formats::FileOptions& options, const Extremes& on_device = {});

  /// The input images on a device that the constructor would have to read.
  static std::vector<std::string> needed_on_host(const OperationInfo& info, Operation& operation,
                                                 const formats::FileOptions& options);

  /// Whether finish_outputs() may read the outputs.
  [[nodiscard]] bool rescales_outputs() const { return applied_.has_value(); }

  /// After a run, rescales its float images back to the inputs' scale. An image without attributes
  /// gets those of the last input image, if it has that size. A second call does nothing.
  void finish_outputs();

 private:
  void inherit_attributes(Data& output) const;
  void rescale(const PortInfo& port, formats::ValueRange from, formats::ValueRange to);

  const OperationInfo& info_;
  Operation& operation_;
  const PortInfo* last_input_ = nullptr;
  std::optional<formats::ValueRange> applied_;
  std::map<std::string, formats::OwnedData> copies_;  // The keys are port names.
};

}  // namespace weft::io
