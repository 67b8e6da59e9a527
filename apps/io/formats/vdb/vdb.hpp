// OpenVDB files, which a bake writes for a port of grids.
#pragma once

#include <weft/data.hpp>

#include <string>

namespace weft::formats {

/// The functions of the OpenVDB module.
struct VdbCodec {
  /// Takes dense arrays, as WEFT_PORT_GRIDS describes them.
  std::string (*encode)(const Data& grids);
};

/// Loads the module. Throws Error with the reason if that fails.
const VdbCodec& vdb_codec();

}  // namespace weft::formats
