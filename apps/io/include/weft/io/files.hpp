// Reads and writes the file formats of the `weft` command, for a program that runs operations
// itself. docs/files.md describes the formats, and docs/library.md has examples.
//
// `options` settle what a file leaves open. They have the names of the command's flags for files,
// such as "page", "columns", "range", "quality" and "lossy".
// A file that cannot be read, or a format that would lose data, gives an InputError.
#pragma once

#include <weft/io/callbacks.hpp>
#include <weft/keep.hpp>

#include <filesystem>
#include <map>
#include <memory>
#include <string>

namespace weft::io {

/// Reads a file as the data for a port of that kind. The file's content decides its format. The
/// data may be a view of the mapped file, so it must not be written to.
KeptData read(const std::filesystem::path& path, PortKind kind, const Options& options = {},
              const Callbacks& callbacks = {});

/// Writes data in the format that the extension names, and makes any missing folders. An existing
/// file is replaced only once the new one is complete.
void write(const std::filesystem::path& path, PortKind kind, const Data& data,
           const Options& options = {}, const Callbacks& callbacks = {});

/// Connects the ports of one operation to files, in one process. Beyond read() and write(), it
/// picks the form of a port that suits the file, checks the scale of float images, and refuses to
/// replace an input file if that would lose its metadata.
class PortFiles {
 public:
  /// `info` is the operation's description, from Registry::describe(). Both must outlive this.
  PortFiles(Operation& operation, const OperationInfo& info, const Options& options = {},
            const Callbacks& callbacks = {});
  PortFiles(const PortFiles&) = delete;
  PortFiles& operator=(const PortFiles&) = delete;
  ~PortFiles();

  /// Reads each file into the input port of that name, and clears the other inputs that take files.
  /// The data stays valid until the next read(), or until this object is destroyed.
  void read(const std::map<std::string, std::filesystem::path>& inputs);

  /// Call it before the run. It checks that the file can be written, and asks the operation for the
  /// form of the output that suits it, such as a picture of wavelet bands for a PNG file.
  void prepare(const std::string& port, const std::filesystem::path& path);

  /// Writes an output port, after the operation has run.
  void write(const std::string& port, const std::filesystem::path& path);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace weft::io
