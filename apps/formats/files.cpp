#include "formats/files.hpp"

#include <weft/error.hpp>
#include <weft/system.hpp>

#include <fcntl.h>
#include <sys/mman.h>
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

  [[nodiscard]] std::string read_all(std::optional<Index> most_bytes = {}) const {
    // A text that grows is for a moment there three times. A pipe does not tell its size.
    const Index limit = most_bytes.value_or(available_memory() / 3);
    const auto check_size = [&](Index size) {
      if (size <= limit) return;
      if (!most_bytes) throw std::bad_alloc();
      throw Error(concat("it is larger than the ", limit >> 20, " MiB that such a file may be"));
    };
    if (struct stat status{}; fstat(fd_, &status) == 0) check_size(status.st_size);
    std::string content;
    std::array<char, 1 << 16> chunk{};
    while (const ssize_t count = read(fd_, chunk.data(), chunk.size())) {
      if (count < 0) fail();
      check_size(std::ssize(content) + count);
      content.append(chunk.data(), count);
    }
    return content;
  }

  [[nodiscard]] Content map(Paging paging) const {
    struct stat status{};
    if (fstat(fd_, &status) != 0) fail();
    if (paging == Paging::at_once) require_memory(status.st_size);
    const auto size = static_cast<std::size_t>(status.st_size);
    const int flags = MAP_PRIVATE | (paging == Paging::at_once ? MAP_POPULATE : 0);
    void* start = mmap(nullptr, size, PROT_READ, flags, fd_, 0);
    if (start == MAP_FAILED && errno == ENOMEM) throw std::bad_alloc();
    if (start == MAP_FAILED) return own(read_all());
    return {{static_cast<const char*>(start), size},
            std::shared_ptr<void>(start, [size](void* mapped) { munmap(mapped, size); }),
            true};
  }

  void seek(Index offset) const {
    if (lseek(fd_, offset, SEEK_SET) < 0) fail();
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
      : path(destination.parent_path() / concat(".weft-", std::random_device()(), ".tmp")) {
    const Descriptor created(path, O_WRONLY | O_CREAT | O_EXCL);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path.c_str()); }

  fs::path path;
};

}  // namespace

std::string quote(const fs::path& path) {
  std::string text = path.string();
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, '?');
  return concat('\'', text, '\'');
}

Warn about(const fs::path& path, const Warn& warn) {
  return [=](const std::string& message) { warn(concat(quote(path), ' ', message)); };
}

std::string read_file(const fs::path& path, std::optional<Index> most_bytes) {
  return reading(path, [&] { return Descriptor(path, O_RDONLY).read_all(most_bytes); });
}

Content own(std::string bytes) {
  const auto owner = std::make_shared<std::string>(std::move(bytes));
  return {*owner, owner};
}

Content map_file(const fs::path& path, Paging paging) {
  return reading(path, [&] { return Descriptor(path, O_RDONLY).map(paging); });
}

void release_pages(std::string_view mapped) {
  const std::size_t before = reinterpret_cast<std::uintptr_t>(mapped.data()) % getpagesize();
  madvise(const_cast<char*>(mapped.data()) - before, before + mapped.size(), MADV_DONTNEED);
}

void write_at(const fs::path& path, Index offset, const Source& source) {
  const Descriptor file(path, O_WRONLY);
  if (offset > 0) file.seek(offset);
  source([&](std::string_view piece) { file.write_all(piece); });
  file.sync();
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
  write([&](const Sink& sink) { sink(content); });
}

void OutputFile::write(const Source& source) const {
  replace([&](const fs::path& file) { write_at(file, 0, source); });
}

void OutputFile::replace(const std::function<void(const fs::path&)>& fill) const {
  try {
    if (is_stream_) {
      fill(path_);
      return;
    }
    const TemporaryFile temporary(destination_);
    if (const fs::file_status old = fs::status(destination_); fs::exists(old)) {
      std::error_code ignored;  // Some file systems have no permissions to keep.
      fs::permissions(temporary.path, old.permissions(), ignored);
    }
    fill(temporary.path);
    fs::rename(temporary.path, destination_);
  } catch (const std::system_error& failure) {
    throw Error(concat("cannot write ", quote(path_), ": ", failure.code().message()));
  }
}

}  // namespace weft::formats
