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

CodecModule::CodecModule(const char* files, const char* library, const char* package)
    : files_(files), library_(library), package_(package) {
  codec_modules()[library_] = this;
}

CodecModule::~CodecModule() { codec_modules().erase(library_); }

// The path starts from Weft's libraries, so it holds in a moved install and for any program.
std::filesystem::path CodecModule::path() const {
  return library_folder() / concat("weft/formats/libweft_", library_, ".so");
}

const void* CodecModule::table() const {
  if (const void* loaded = table_) return loaded;
  const std::string need = concat(files_, " files need the package ", package_);
  if (!std::filesystem::exists(path()))
    throw Error(concat(need, "; install it, and build Weft again"));
  try {
    return table_ = load_symbol(path(), concat("weft_codec_", library_).c_str());
  } catch (const Error& failure) {
    throw Error(concat(need, "; install it (", failure.what(), ')'));
  }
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
