#include "formats/files.hpp"

#include <weft/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace weft::formats {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(int code = errno) { throw std::system_error(code, std::generic_category()); }

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags) : fd_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (fd_ < 0) fail();
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(fd_); }

  [[nodiscard]] std::string read_all() const {
    std::string content;
    std::array<char, 1 << 16> chunk{};
    while (const ssize_t count = read(fd_, chunk.data(), chunk.size())) {
      if (count < 0) fail();
      content.append(chunk.data(), count);
    }
    return content;
  }

  void write_all(std::string_view content) const {
    while (!content.empty()) {
      const ssize_t count = write(fd_, content.data(), content.size());
      if (count < 0) fail();
      content.remove_prefix(count);
    }
  }

  /// A full disk may show only here.
  void sync() const {
    if (fsync(fd_) != 0 && errno != EINVAL) fail();
  }

 private:
  int fd_;
};

/// A new file beside `destination`, which is gone afterwards unless it has been renamed.
struct TemporaryFile {
  explicit TemporaryFile(const fs::path& destination)
      : path(destination.parent_path() / concat(".weft-", std::random_device()(), ".tmp")),
        file(path, O_WRONLY | O_CREAT | O_EXCL) {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path.c_str()); }

  fs::path path;
  Descriptor file;
};

}  // namespace

std::string quote(const fs::path& path) {
  std::string text = path.string();
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, '?');
  return concat('\'', text, '\'');
}

std::string read_file(const fs::path& path) {
  try {
    return Descriptor(path, O_RDONLY).read_all();
  } catch (const std::system_error& failure) {
    throw InputError(
        concat("cannot read ", quote(path), ": ", failure.code().message(), "; check the path"));
  }
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  try {
    prepare();
  } catch (const std::system_error& failure) {
    remove_made_folders();
    throw InputError(concat("cannot write ", quote(path_), ": ", failure.code().message(),
                            "; choose another path"));
  }
}

OutputFile::~OutputFile() { remove_made_folders(); }

void OutputFile::prepare() {
  const fs::file_status status = fs::status(path_);
  if (fs::is_directory(status) || !path_.has_filename()) fail(EISDIR);
  if (fs::exists(status) && access(path_.c_str(), W_OK) != 0) fail();
  is_stream_ = fs::is_other(status);
  if (is_stream_) return;

  destination_ = fs::weakly_canonical(fs::absolute(path_));
  fs::path folder;
  for (const fs::path& part : destination_.parent_path()) {
    folder /= part;
    if (!fs::exists(folder) && fs::create_directory(folder)) made_folders_.push_back(folder);
  }
  const TemporaryFile proof(destination_);
}

void OutputFile::remove_made_folders() noexcept {
  for (; !made_folders_.empty(); made_folders_.pop_back()) rmdir(made_folders_.back().c_str());
}

void OutputFile::write(std::string_view content) const {
  try {
    if (is_stream_) {
      Descriptor(path_, O_WRONLY).write_all(content);
      return;
    }
    const TemporaryFile temporary(destination_);
    if (const fs::file_status old = fs::status(destination_); fs::exists(old)) {
      std::error_code ignored;  // Some file systems have no permissions to keep.
      fs::permissions(temporary.path, old.permissions(), ignored);
    }
    temporary.file.write_all(content);
    temporary.file.sync();
    fs::rename(temporary.path, destination_);
  } catch (const std::system_error& failure) {
    throw Error(concat("cannot write ", quote(path_), ": ", failure.code().message()));
  }
}

}  // namespace weft::formats
