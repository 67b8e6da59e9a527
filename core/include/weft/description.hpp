// What an operation says about itself. Flags, help, config checks and file handling derive from it.
#pragma once

#include <weft/abi.h>
#include <weft/value.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace weft {

/// Whether a resumed run may give an option another value; see weft_resume.
enum class Change : std::uint8_t { never, midway, free };

struct OptionInfo {
  std::string name;
  std::string help;
  char flag = 0;
  ValueType type = ValueType::none;  ///< For a list, the type of its items.
  int length = WEFT_SCALAR;          ///< Or WEFT_ANY_LENGTH, or the length of the list.
  bool required = false;
  Value default_value{};
  double minimum = -std::numeric_limits<double>::infinity();
  double maximum = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices{};
  std::vector<OptionInfo> fields{};  ///< A table's fields.
  std::string read_into{};           ///< The port that gets the file which this names, if any.
  Change change = Change::never;
  std::vector<std::string> suggestions{};  ///< As in weft_suggestions.
};

enum class PortKind : std::uint8_t {
  image = WEFT_PORT_IMAGE,
  mask = WEFT_PORT_MASK,
  array = WEFT_PORT_ARRAY,
  arrays = WEFT_PORT_ARRAYS,
  particles = WEFT_PORT_PARTICLES,
  mesh = WEFT_PORT_MESH,
  checkpoint = WEFT_PORT_CHECKPOINT,
  weights = WEFT_PORT_WEIGHTS,
  curves = WEFT_PORT_CURVES,
  video = WEFT_PORT_VIDEO,
  meshes = WEFT_PORT_MESHES,
  grids = WEFT_PORT_GRIDS,
};

enum class Series : std::uint8_t {
  none = WEFT_SERIES_NONE,
  usual = WEFT_SERIES_USUAL,
  on_request = WEFT_SERIES_ON_REQUEST,
  latest = WEFT_SERIES_LATEST,
};

constexpr bool has_named_arrays(PortKind kind) {
  return kind == PortKind::arrays || kind == PortKind::mesh || kind == PortKind::checkpoint ||
         kind == PortKind::weights || kind == PortKind::curves || kind == PortKind::meshes ||
         kind == PortKind::grids;
}

enum class PortRole : std::uint8_t {
  input = WEFT_PORT_INPUT,
  optional_input = WEFT_PORT_OPTIONAL_INPUT,
  output = WEFT_PORT_OUTPUT,
};

/// A set of device types, with the bit 1 << WEFT_DEVICE_* for each.
using Devices = std::uint32_t;

constexpr Devices devices_of(int device_type) {
  return device_type > 0 && device_type < 32 ? Devices{1} << device_type : 0;
}

inline constexpr Devices host_only = devices_of(WEFT_DEVICE_CPU);
inline constexpr Devices any_device = ~Devices{0};

struct PortInfo {
  std::string name;
  std::string help;
  char flag = 0;
  PortKind kind = PortKind::array;
  PortRole role = PortRole::input;
  std::string form_of{};  ///< The port that this is another form of, if any.
  Series series = Series::none;
  Devices devices = 0;  ///< Where its tensors may lie. With 0, only images are checked.
};

enum class Kind : std::uint8_t {
  solver = WEFT_SOLVER,
  transform = WEFT_TRANSFORM,
  simulator = WEFT_SIMULATOR,
};

/// Internal operations serve `weft check` and the benchmarks. They are not listed, and may change.
inline bool is_internal(const std::string& operation) { return operation.starts_with('_'); }

struct OperationInfo {
  std::string name;
  std::string summary;
  Kind kind = Kind::transform;
  std::vector<OptionInfo> options;
  std::vector<PortInfo> ports;

  /// Whether the operation gives a series of frames in place of one result.
  [[nodiscard]] bool bakes() const;
};

namespace abi {

/// The items of a C list that ends in NULL.
template <class T>
std::vector<const T*> items_of(const T* const* list) {
  std::vector<const T*> items;
  for (; list != nullptr && *list != nullptr; ++list) items.push_back(*list);
  return items;
}

/// An empty text for NULL.
inline std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::vector<std::string> texts_of(const char* const* list);

/// Checks a plugin's table, and throws Error with the first fault that it finds.
OperationInfo from_c(const weft_operation& raw);

/// Throws Error if a table of the kind `what` is shorter than `expected` bytes.
void check_size(std::size_t size, std::size_t expected, const char* what);

}  // namespace abi
}  // namespace weft
