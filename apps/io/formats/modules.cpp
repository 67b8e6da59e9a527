#include "formats/modules.hpp"

#include <weft/system.hpp>

#include <cstdlib>

#include "files/files.hpp"

namespace weft::formats {
namespace {

struct Module {
  const char* files;
  const char* library;
  const char* symbol;

  [[nodiscard]] std::filesystem::path path() const {
    return library_folder() / concat("weft/formats/libweft_", library, ".so");
  }

  [[nodiscard]] const void* load() const {
    if (!std::filesystem::exists(path())) {
      throw Error(concat(files, " files need ", quote(path()), ", which is missing; install ",
                         library, " and build Weft again"));
    }
    try {
      return load_symbol(path(), symbol);
    } catch (const Error& failure) {
      throw Error(concat(files, " files need ", quote(path()), ": ", failure.what()));
    }
  }
};

constexpr Module images{"image", "opencv", "weft_image_codec"};
constexpr Module fits{"FITS", "cfitsio", "weft_fits_codec"};
constexpr Module wav{"WAV", "sndfile", "weft_wav_codec"};
constexpr Module meshes{"mesh", "assimp", "weft_mesh_codec"};
constexpr Module vdb{"VDB", "openvdb", "weft_vdb_codec"};

}  // namespace

const Codec& image_codec() {
  setenv("OPENCV_IO_ENABLE_OPENEXR", "1", 0);  // Some builds want to be asked.
  return *static_cast<const Codec*>(images.load());
}

const FitsCodec& fits_codec() { return *static_cast<const FitsCodec*>(fits.load()); }
const WavCodec& wav_codec() { return *static_cast<const WavCodec*>(wav.load()); }
const MeshCodec& mesh_codec() { return *static_cast<const MeshCodec*>(meshes.load()); }
const VdbCodec& vdb_codec() { return *static_cast<const VdbCodec*>(vdb.load()); }

std::vector<std::string> describe_modules() {
  std::vector<std::string> lines;
  for (const Module& codec : {images, fits, wav, meshes, vdb}) {
    try {
      static_cast<void>(codec.load());
      lines.push_back(concat(codec.files, " files: ", codec.path().string()));
    } catch (const Error& failure) {
      lines.emplace_back(failure.what());
    }
  }
  return lines;
}

}  // namespace weft::formats
