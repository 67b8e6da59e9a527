#include "formats/vdb/vdb.hpp"

#include "formats/codec_module.hpp"

namespace weft::formats {
namespace {

const CodecModule vdb_module("VDB", "openvdb", "libopenvdb-dev");

}  // namespace

const VdbCodec& vdb_codec() { return vdb_module.load<VdbCodec>(); }

}  // namespace weft::formats
