// The file that a port gets at each frame, in the format that suits its kind.
#pragma once

#include <weft/description.hpp>

#include "runs/folders/folder.hpp"

namespace weft::cli {

/// Such as mesh_0012.ply.
std::string frame_name(const PortInfo& port, Index frame);

/// The frame whose file for that port has that name, if there is one.
std::optional<Index> frame_in(const PortInfo& port, const std::string& name);

/// Such as preview.apng; empty for a port that gives no pictures.
std::string animation_name(const PortInfo& port);

/// The number of frames in an animation that Weft has written; 0 for any other file, or none.
Index frames_in_animation(const std::filesystem::path& file);

/// Of those files, which rank 0 reads. `data` is the port's, and has the speed.
SharedFile animation_file(const PortInfo& port, std::vector<std::filesystem::path> pictures,
                          const Data& data, const Communicator& ranks);

/// Throws InputError if its files need a module that cannot be loaded.
void require_encoder(const PortInfo& port);

/// A copy of this rank's rows, which outlives the data. Throws Error if that is not of the port's
/// kind.
SharedFile frame_file(const PortInfo& port, Index frame, const Data& data, Communicator& ranks);

}  // namespace weft::cli
