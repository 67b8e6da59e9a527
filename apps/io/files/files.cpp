#include "files/files.hpp"

#include <weft/error.hpp>
#include <weft/system.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <iostream>
#include <random>
#include <system_error>
#include <utility>

#include "files/access.hpp"
#include "files/stop.hpp"

namespace weft::formats {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(int code = errno) { throw std::system_error(code, std::generic_category()); }

constexpr int wait_slice = 50;  // Milliseconds between checks for a request to stop.

/// The program's stdout or stderr if the path stands for it, as /dev/stdout does; or else -1.
int standard_stream_at(const fs::path& path) {
  struct stat named{};
  const bool is_alias = path.native().starts_with("/dev/") || path.native().starts_with("/proc/");
  if (!is_alias || !fs::is_symlink(path) || stat(path.c_str(), &named) != 0) return -1;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat own{};
    if (fstat(stream, &own) == 0 && own.st_dev == named.st_dev && own.st_ino == named.st_ino)
      return stream;
  }
  return -1;
}

/// Opens a pipe as non-blocking, so that every wait for it can be interrupted.
int open_descriptor(const fs::path& path, int flags) {
  std::error_code ignored;
  const bool is_pipe = fs::is_fifo(path, ignored);
  // If stdout goes to a file, opening that again would overwrite it from its start.
  if (const int stream = flags == O_WRONLY && !is_pipe ? standard_stream_at(path) : -1;
      stream >= 0) {
    std::cout.flush();
    return fcntl(stream, F_DUPFD_CLOEXEC, 0);
  }
  while (true) {
    const int fd = open(path.c_str(), flags | O_CLOEXEC | (is_pipe ? O_NONBLOCK : 0), 0666);
    if (fd >= 0 || !is_pipe || errno != ENXIO) return fd;
    io::check_stop();  // The pipe has no reader yet.
    poll(nullptr, 0, wait_slice);
  }
}

/// While it lives, a write to a closed pipe or past the size limit fails, and ends no process.
class WriteSignalsBlocked {
 public:
  WriteSignalsBlocked() {
    sigemptyset(&blocked_);
    for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&blocked_, signal);
    pthread_sigmask(SIG_BLOCK, &blocked_, &before_);
  }
  WriteSignalsBlocked(const WriteSignalsBlocked&) = delete;
  WriteSignalsBlocked& operator=(const WriteSignalsBlocked&) = delete;

  ~WriteSignalsBlocked() {
    constexpr timespec no_wait{};
    sigtimedwait(&blocked_, nullptr, &no_wait);  // Takes the signal that a failed write has raised.
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t blocked_{}, before_{};
};

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags) : fd_(open_descriptor(path, flags)) {
    if (fd_ < 0) fail();
    struct stat status{};
    may_block_ = fstat(fd_, &status) == 0 && !S_ISREG(status.st_mode);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(fd_); }

  [[nodiscard]] std::string read_all(std::optional<Index> most_bytes = {}) const {
    // A growing string briefly needs three times its size, and a pipe's size is not known in
    // advance.
    const Index limit = most_bytes ? *most_bytes : available_memory() / 3;
    const auto check_size = [&](Index size) {
      if (size <= limit) return;
      if (!most_bytes) throw std::bad_alloc();
      throw Error(concat("it is larger than the ", limit >> 20, " MiB that such a file may be"));
    };
    if (struct stat status{}; fstat(fd_, &status) == 0) check_size(status.st_size);
    std::string content;
    stream([&](std::string_view piece) {
      check_size(std::ssize(content) + std::ssize(piece));
      content += piece;
    });
    return content;
  }

  void stream(const Sink& sink) const {
    std::array<char, 1 << 16> chunk;  // NOLINT(*-member-init): zeroing it would slow small files.
    while (const ssize_t count =
               when_ready(POLLIN, [&] { return read(fd_, chunk.data(), chunk.size()); }))
      sink({chunk.data(), static_cast<std::size_t>(count)});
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
    const WriteSignalsBlocked blocked;
    while (!content.empty()) {
      content.remove_prefix(
          when_ready(POLLOUT, [&] { return write(fd_, content.data(), content.size()); }));
    }
  }

  /// Lets the disk work while the rest is encoded. sync() reports any failure.
  void start_sync() const { sync_file_range(fd_, 0, 0, SYNC_FILE_RANGE_WRITE); }

  /// A full disk may show only here.
  void sync() const {
    if (fsync(fd_) != 0 && errno != EINVAL) fail();
  }

 private:
  /// Returns the bytes that `transfer` has read or written.
  template <class Transfer>
  [[nodiscard]] ssize_t when_ready(short event, const Transfer& transfer) const {
    while (true) {
      if (may_block_) io::check_stop();
      if (pollfd waited{fd_, event, 0}; may_block_ && poll(&waited, 1, wait_slice) <= 0) continue;
      if (const ssize_t count = transfer(); count >= 0) return count;
      if (errno != EAGAIN && errno != EINTR) fail();
    }
  }

  int fd_;
  bool may_block_ = false;
};

/// How the names of a file's temporary files start. They differ from those of other files, so that
/// leftovers can be removed while other processes write to the same folder.
std::string temporary_prefix(const fs::path& destination) {
  return ".weft-" + std::to_string(std::hash<std::string>()(destination.filename())) + '-';
}

/// A new file beside `destination`, with the same permissions. It is removed afterwards, unless it
/// has been renamed.
struct TemporaryFile : TemporaryPath {
  explicit TemporaryFile(const fs::path& destination)
      : TemporaryPath(destination.parent_path() /
                      concat(temporary_prefix(destination), std::random_device()(), ".tmp")),
        access(Access::of(destination)) {
    const Descriptor created(path(), O_WRONLY | O_CREAT | O_EXCL);
    if (access) access->writable().apply_to(path());
  }

  std::optional<Access> access;
};

}  // namespace

std::string quote(const fs::path& path) {
  return concat('\'', abridge(printable(path.string()), 250), '\'');
}

fs::path real_path(const fs::path& path) {
  int links_left = 40;  // The kernel's own limit.
  const auto follow = [&](const auto& self, fs::path real, const fs::path& rest) -> fs::path {
    for (const fs::path& part : rest) {
      if (part.empty() || part == ".") continue;
      std::error_code is_no_link;
      const fs::path target = fs::read_symlink(real / part, is_no_link);
      if (!is_no_link && links_left-- > 0) {
        real = self(self, real, target);
      } else {
        real = part == ".." ? real.parent_path() : real / part;
      }
    }
    return real;
  };
  return follow(follow, path.is_absolute() ? fs::path() : fs::current_path(), path);
}

std::string read_file(const fs::path& path, std::optional<Index> most_bytes) {
  return reading(path, [&] { return Descriptor(path, O_RDONLY).read_all(most_bytes); });
}

void stream_file(const fs::path& path, const Sink& sink) {
  reading(path, [&] {
    Descriptor(path, O_RDONLY).stream([&](std::string_view piece) {
      io::check_stop();
      sink(piece);
    });
  });
}

std::string read_start(const fs::path& path, Index most_bytes) {
  std::error_code failure;
  const auto size = static_cast<Index>(fs::file_size(path, failure));
  if (failure) return "";
  std::string start(std::min(size, most_bytes), '\0');
  start.resize(
      std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return start;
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
  constexpr std::size_t worth_a_sync = 2 << 20;
  std::size_t waiting = 0;
  source([&](std::string_view piece) {
    file.write_all(piece);
    waiting += piece.size();
    if (waiting < worth_a_sync) return;
    file.start_sync();
    waiting = 0;
  });
  file.sync();
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  const auto refusal = [&](const std::string& cause) {
    remove_made_folders();
    return InputError(concat("cannot write ", quote(path_), ": ", cause, "; choose another path"));
  };
  try {
    prepare();
  } catch (const std::system_error& failure) {
    throw refusal(failure.code().message());
  } catch (const Error& failure) {
    throw refusal(failure.what());
  }
}

void Leftovers::remove_for(const fs::path& output) {
  const std::string folder = output.native().substr(0, output.native().rfind('/') + 1);
  const std::scoped_lock lock(mutex_);
  const auto [listed, is_new] = names_.try_emplace(folder);
  std::error_code ignored;
  if (is_new) {
    for (const auto& entry : fs::directory_iterator(folder + '.', ignored)) {
      if (entry.path().native().ends_with(".tmp"))
        listed->second.push_back(entry.path().filename());
    }
  }
  for (const std::string& name : listed->second) {
    if (name.starts_with(temporary_prefix(output))) fs::remove(folder + name, ignored);
  }
}

OutputFile::~OutputFile() { remove_made_folders(); }

void OutputFile::prepare() {
  const fs::file_status status = fs::status(path_);
  if (fs::is_directory(status) || !path_.has_filename()) fail(EISDIR);
  if (fs::exists(status) && access(path_.c_str(), W_OK) != 0) fail();
  is_stream_ = fs::is_other(status) || standard_stream_at(path_) >= 0;
  if (is_stream_) return;

  destination_ = real_path(path_);
  for (int tries_left = 3;; --tries_left) {
    try {
      fs::path folder;
      for (const fs::path& part : destination_.parent_path()) {
        folder /= part;
        if (!fs::exists(folder) && fs::create_directory(folder))
          made_folders_.emplace_back(folder, TemporaryPath::Kind::folder);
      }
      const TemporaryFile write_check(destination_);
      return;
    } catch (const std::system_error& failure) {
      // Another process may just have removed an empty folder that it had made.
      if (failure.code() != std::errc::no_such_file_or_directory || tries_left == 0) throw;
    }
  }
}

void OutputFile::remove_made_folders() {
  while (!made_folders_.empty()) made_folders_.pop_back();  // The innermost first.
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
    fs::create_directories(destination_.parent_path());  // Another process may have removed it.
    const TemporaryFile temporary(destination_);
    fill(temporary.path());
    if (temporary.access) temporary.access->apply_to(temporary.path());
    fs::rename(temporary.path(), destination_);
  } catch (const std::system_error& failure) {
    throw Error(concat("cannot write ", quote(path_), ": ", failure.code().message()));
  }
}

}  // namespace weft::formats
