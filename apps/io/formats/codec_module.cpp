#include "formats/codec_module.hpp"

#include <weft/system.hpp>

#include <map>

#include "files/files.hpp"

namespace weft::formats {
namespace {

/// By the names of their libraries.
std::map<std::string, const CodecModule*>& codec_modules() {
  static std::map<std::string, const CodecModule*> modules;
  return modules;
}

}  // namespace

CodecModule::CodecModule(const char* files, const char* library)
    : files_(files), library_(library) {
  codec_modules()[library_] = this;
}

CodecModule::~CodecModule() { codec_modules().erase(library_); }

// The path starts from Weft's libraries, so it holds in a moved install and for any program.
std::filesystem::path CodecModule::path() const {
  return library_folder() / concat("weft/formats/libweft_", library_, ".so");
}

const void* CodecModule::table() const {
  const std::string need = concat(files_, " files need ", quote(path()));
  if (!std::filesystem::exists(path()))
    throw Error(concat(need, ", which is missing; install ", library_, " and build Weft again"));
  return prefixing_errors(
      need + ": ", [&] { return load_symbol(path(), concat("weft_codec_", library_).c_str()); });
}

std::vector<std::string> describe_modules() {
  std::vector<std::string> lines;
  for (const auto& [library, codec] : codec_modules()) {
    try {
      static_cast<void>(codec->table());
      lines.push_back(concat(codec->files_, " files: ", codec->path().string()));
    } catch (const Error& failure) {
      lines.emplace_back(failure.what());
    }
  }
  return lines;
}

}  // namespace weft::formats
