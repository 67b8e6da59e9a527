// The file that a port gets at each frame, in the format that suits its kind.
#pragma once

#include <weft/description.hpp>

#include "folder.hpp"

namespace weft::cli {

/// Such as mesh_0012.ply.
std::string frame_name(const PortInfo& port, Index frame);

/// Throws InputError if its files need a module that cannot be loaded.
void require_encoder(const PortInfo& port);

/// A copy of this rank's rows, which outlives the data. Throws Error if that is not of the port's
/// kind.
SharedFile frame_file(const PortInfo& port, Index frame, const Data& data, Communicator& ranks);

}  // namespace weft::cli
