#include "runs/folders/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <tuple>

#include "files/files.hpp"

namespace weft::io {
namespace {

/// The processes that mpiexec or srun has started together with this one.
long launched_processes() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = std::getenv(name)) return std::strtol(count, nullptr, 10);
  }
  return 1;
}

bool is_one_of_copies(int ranks) { return ranks == 1 && launched_processes() > 1; }

off_t size_of_open_file(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? status.st_size : 0;
}

InputError folder_is_busy(const std::filesystem::path& folder, int ranks) {
  const std::string remedy = is_one_of_copies(ranks)
                                 ? concat(", as mpiexec has started ", launched_processes(),
                                          " copies; add -b mpi to make them one job")
                                 : "; wait for it to end, or choose another folder with -o";
  InputError refusal(concat("another run is writing to ", formats::quote(folder), remedy));
  return refusal;
}

}  // namespace

// The lock is on a file, because NFS does not share a lock on a folder between machines.
FolderLock::FolderLock(const std::filesystem::path& folder, int ranks) : path_(folder / file_name) {
  while (!try_to_lock(ranks)) {
  }
}

FolderLock::~FolderLock() {
  file_.reset();  // Removes the file while it is still locked.
  close(descriptor_);
}

void FolderLock::adopt_file() {
  if (!file_) file_.emplace(path_);
}

/// Returns false if the previous holder has removed the file in the meantime.
bool FolderLock::try_to_lock(int ranks) {
  constexpr int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  struct stat named{};
  const bool is_new = lstat(path_.c_str(), &named) != 0;
  int descriptor = open(path_.c_str(), flags | O_RDWR | O_APPEND | O_CREAT, 0666);
  if (descriptor < 0 && !is_new)
    descriptor = open(path_.c_str(), flags);  // It may be another user's.
  if (descriptor < 0) {
    throw InputError(concat("cannot write ", formats::quote(path_), ": ", std::strerror(errno),
                            "; choose another folder with -o"));
  }
  const off_t size = size_of_open_file(descriptor);
  // Any other failure means a file system that has no locks.
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (is_one_of_copies(ranks)) std::ignore = write(descriptor, "\n", 1);
    close(descriptor);
    throw folder_is_busy(path_.parent_path(), ranks);
  }
  struct stat held{};
  if (fstat(descriptor, &held) == 0 &&
      (lstat(path_.c_str(), &named) != 0 || held.st_ino != named.st_ino)) {
    close(descriptor);
    return false;
  }
  // A copy that is refused fails the whole job, so the copy that has the lock must not run either.
  // Each refused copy appends a byte to the lock file, which the holder of the lock sees.
  if (is_one_of_copies(ranks)) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    if (size_of_open_file(descriptor) > size) {
      unlink(path_.c_str());
      close(descriptor);
      throw folder_is_busy(path_.parent_path(), ranks);
    }
  }
  descriptor_ = descriptor;
  if (is_new) adopt_file();
  return true;
}

}  // namespace weft::io
