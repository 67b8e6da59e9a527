#include "runs/jobs/prepared_pictures.hpp"

#include <algorithm>
#include <cstring>

#include "image/colour/colour.hpp"
#include "image/pixels.hpp"
#include "samples/samples.hpp"

namespace weft::io {
namespace {

bool holds_floats(const Tensor& tensor) { return tensor && tensor.dtype().code == WEFT_FLOAT; }

bool is_bound_picture(const PortInfo& port, Operation& operation) {
  return port.role != PortRole::output && port.kind == PortKind::image && operation.data(port.name);
}

/// The scale that float pictures must be brought from, unless that is 0 to 1.
std::optional<formats::ValueRange> other_scale(const formats::FileOptions& options) {
  return options.range == formats::ValueRange() ? std::nullopt : options.range;
}

struct InputPicture {
  InputPicture(const PortInfo& bound, const Data& data, const PreparedPictures::Extremes& on_device)
      : port(&bound),
        as_given(data.tensor),
        is_float(holds_floats(data.tensor)),
        says_white(find_item<Index>(data.attributes, "white") != nullptr) {
    if (is_float)
      extremes = data.is_on_device() ? on_device.at(bound.name) : formats::extremes_of(data.tensor);
  }

  /// Highlights may be a few times white, and noise a little below black.
  [[nodiscard]] bool is_off_scale() const { return extremes.low < -0.5 || extremes.high > 8; }

  [[nodiscard]] std::string describe() const {
    return concat("the input '", port->name, "' holds floats from ", extremes.low, " to ",
                  extremes.high);
  }

  const PortInfo* port;
  Tensor as_given;
  bool is_float;
  bool says_white;  // Whether the format defines white, as OpenEXR does.
  formats::ValueRange extremes;
};

void require_known_scale(const std::vector<InputPicture>& pictures, bool has_range) {
  const auto doubtful = std::ranges::find_if(pictures, [](const InputPicture& picture) {
    return picture.is_off_scale() && !picture.says_white;
  });
  if (doubtful == pictures.end()) return;
  for (const InputPicture& other : pictures) {
    if (!other.is_float || (other.is_off_scale() && !other.says_white)) continue;
    throw InputError(concat(doubtful->describe(), ", and ", other.describe(),
                            "; put both on one scale, or give --range 0,1 if white is 1 in both"));
  }
  // Pictures that share a scale can be combined without knowing it.
  if (has_range || (pictures.size() > 1 && std::ranges::all_of(pictures, &InputPicture::is_float)))
    return;
  throw InputError(concat(doubtful->describe(), ", and nothing says what white is; give --range, ",
                          "such as 0,255, or 0,1 if those are highlights"));
}

/// If a mask has the same pixels as a picture that has been converted, the mask gets the converted
/// pixels too. The operation can then still see that the picture is its own mask.
void convert_own_masks(const OperationInfo& info, Operation& operation,
                       const InputPicture& picture) {
  const Tensor& given = picture.as_given;
  const Tensor& converted = operation.data(picture.port->name).tensor;
  if (converted.bytes() == given.bytes() || given.shape(2) != 4 || !given.is_dense()) return;
  for (const PortInfo& port : info.ports) {
    if (port.role == PortRole::output || port.kind != PortKind::mask) continue;
    Tensor& mask = operation.data(port.name).tensor;
    if (mask.holds(given.dtype()) && mask.shape() == given.shape() && mask.is_dense() &&
        !mask.is_on_device() &&
        std::memcmp(mask.bytes(), given.bytes(), given.shape(0) * given.row_bytes()) == 0)
      mask = converted;
  }
}

}  // namespace

PreparedPictures::PreparedPictures(const OperationInfo& info, Operation& operation,
                                   const formats::FileOptions& options, const Extremes& on_device)
    : info_(info), operation_(operation) {
  std::vector<InputPicture> pictures;
  for (const PortInfo& port : info.ports) {
    if (is_bound_picture(port, operation)) {
      pictures.emplace_back(port, operation.data(port.name), on_device);
      last_input_ = &port;
    }
  }
  const std::optional<formats::ValueRange>& range = options.range;
  if (range != formats::ValueRange()) require_known_scale(pictures, range.has_value());
  const auto scale = other_scale(options);
  for (const InputPicture& picture : pictures) {
    if (!scale || !picture.is_float) continue;
    rescale(*picture.port, *scale, {});
    applied_ = scale;
  }
  for (const InputPicture& picture : pictures) {
    if (picture.is_off_scale() && !range) continue;  // A profile needs to know what white is.
    Data& own = operation.data(picture.port->name);
    if (auto converted =
            formats::in_colour_space_of(own, operation.data(last_input_->name), options.threads))
      own = copies_[picture.port->name] = std::move(*converted);
  }
  for (const InputPicture& picture : pictures) convert_own_masks(info, operation, picture);
}

std::vector<std::string> PreparedPictures::needed_on_host(const OperationInfo& info,
                                                          Operation& operation,
                                                          const formats::FileOptions& options) {
  std::vector<std::string> ports;
  for (const PortInfo& port : info.ports) {
    if (is_bound_picture(port, operation)) ports.push_back(port.name);
  }
  if (ports.empty()) return {};
  const Data& last = operation.data(ports.back());
  std::erase_if(ports, [&](const std::string& port) {
    const Data& picture = operation.data(port);
    const bool is_rescaled = holds_floats(picture.tensor) && other_scale(options);
    return !picture.is_on_device() || !(is_rescaled || formats::profiles_differ(picture, last));
  });
  return ports;
}

void PreparedPictures::finish_outputs() {
  for (const PortInfo& port : info_.ports) {
    if (port.role != PortRole::output || port.kind != PortKind::image) continue;
    Data& output = operation_.data(port.name);
    if (output.tensor && output.attributes.empty()) inherit_attributes(output);
    if (applied_ && holds_floats(output.tensor) &&
        output.tensor.bytes() != copies_[port.name].tensor.bytes()) {
      rescale(port, {}, *applied_);
    }
  }
}

void PreparedPictures::inherit_attributes(Data& output) const {
  if (last_input_ == nullptr) return;
  const Data& input = operation_.data(last_input_->name);
  const auto* whole = output.tensor.raw().global_shape;
  if (whole[0] != input.tensor.shape(0) || whole[1] != input.tensor.shape(1)) return;
  output.attributes = input.attributes;
  if (!holds_floats(output.tensor))
    std::erase_if(output.attributes, [](const auto& item) { return item.first == "white"; });
}

void PreparedPictures::rescale(const PortInfo& port, formats::ValueRange from,
                               formats::ValueRange to) {
  Tensor& pixels = operation_.data(port.name).tensor;
  const weft_tensor part = pixels.raw();  // Under MPI, an output is this rank's part of the whole.
  pixels = (copies_[port.name] = formats::rescale_picture(pixels, from, to)).tensor;
  for (int axis = 0; axis < pixels.ndim(); ++axis) {
    pixels = pixels.as_part(axis, part.offset[axis], part.global_shape[axis]);
  }
}

}  // namespace weft::io
