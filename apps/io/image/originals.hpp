// An input file may hold more than its data's attributes could carry, such as the other passes of
// a render. The attribute `original` then identifies the file, and a writer copies from it.
#pragma once

#include <memory>

#include "files/files.hpp"

namespace weft::formats {

/// Gives `data` the attribute, and a share in the file's content.
void keep_original(OwnedData& data, const Content& file);

/// The file that the attribute identifies. Null if there is no such attribute, or if no data in
/// this process has a share in that file, as when the attribute was stored with coefficients.
std::shared_ptr<const Content> find_original(const Data& data);

}  // namespace weft::formats
