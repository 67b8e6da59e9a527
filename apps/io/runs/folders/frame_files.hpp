// The file that a port gets at each frame, in the format that suits its kind.
#pragma once

#include <weft/description.hpp>

#include "runs/folders/folder.hpp"

namespace weft::io {

/// The name of a port's file at a frame, such as mesh_0012.ply.
std::string frame_name(const PortInfo& port, Index frame);

/// The inverse of frame_name(); nothing if the name is not one of the port's.
std::optional<Index> frame_in(const PortInfo& port, const std::string& name);

/// The name of a port's animation, such as preview.apng; empty for a port that gives no images.
std::string animation_name(const PortInfo& port);

/// The number of frames in an animation that Weft has written; 0 for any other file, or none.
Index frames_in_animation(const std::filesystem::path& file);

/// An animation of the `pictures`, which rank 0 reads. The port's `data` gives the frame rate.
SharedFile animation_file(const PortInfo& port, std::vector<std::filesystem::path> pictures,
                          const Data& data, const Communicator& ranks);

/// Throws InputError if the port's files need a codec module that cannot be loaded.
void require_encoder(const PortInfo& port);

/// Copies this rank's rows, so the result outlives the data. Throws Error if the data does not suit
/// the port's kind.
SharedFile frame_file(const PortInfo& port, Index frame, const Data& data, Communicator& ranks);

}  // namespace weft::io
