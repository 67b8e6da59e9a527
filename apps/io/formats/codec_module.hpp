// A codec that needs a third-party library is a module of its own, which is loaded on first use.
// Some libraries take a tenth of a second to load, and only a run that needs one should pay that.
//
// To add one, put three things in the format's folder: LIBRARY_codec.cpp or a folder codec/, which
// exports a table of functions named weft_codec_LIBRARY; a codec.cmake that builds it; and a
// CodecModule that loads it. Modules are built with the library, and are not a public interface.
#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

namespace weft::formats {

/// Define it at namespace scope, so that describe_modules() lists it.
class CodecModule {
 public:
  /// `files` names the format in messages, such as "FITS". `library` is such as "cfitsio", and
  /// `package` is the Debian package that the module is built with, such as "libcfitsio-dev".
  CodecModule(const char* files, const char* library, const char* package);
  CodecModule(const CodecModule&) = delete;
  CodecModule& operator=(const CodecModule&) = delete;
  ~CodecModule();

  /// The module's table of functions. Throws Error with the reason if it cannot be loaded.
  template <class Codec>
  [[nodiscard]] const Codec& load() const {
    return *static_cast<const Codec*>(table());
  }

 private:
  friend std::vector<std::string> describe_modules();

  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] const void* table() const;

  const char* files_;
  const char* library_;
  const char* package_;
  mutable std::atomic<const void*> table_ = nullptr;
};

/// A line for each module, with its path or the reason why it cannot be loaded.
std::vector<std::string> describe_modules();

}  // namespace weft::formats
