#include "runs/folders/folder.hpp"

#include <weft/gather.hpp>

#include <fstream>
#include <random>
#include <sstream>

#include "files/stop.hpp"
#include "runs/agreement.hpp"

namespace weft::io {
namespace {

template <class Action>
void writing(const std::filesystem::path& path, const Action& action) {
  try {
    action();
  } catch (const std::system_error& failure) {
    throw Error(concat("cannot write ", formats::quote(path), ": ", failure.code().message()));
  }
}

/// Writes a rank's pieces into an existing file, and waits for the disk at most once.
void write_pieces(const std::filesystem::path& path, const SharedFile& file) {
  if (file.pieces.empty()) return;
  std::ofstream stream(path, std::ios::in | std::ios::binary);
  for (const auto& [offset, bytes] : file.pieces)
    stream.seekp(offset).write(bytes.data(), std::ssize(bytes));
  stream.close();
  if (!stream) throw std::system_error(errno, std::generic_category());
  if (file.is_synced) formats::write_at(path, 0, [](const formats::Sink& /*sink*/) {});
}

/// If the disk fills up, this cuts the file back, so that it never ends in half a row.
void append_pieces(const std::filesystem::path& path, const SharedFile& file) try {
  write_pieces(path, file);
} catch (const std::system_error&) {
  std::error_code ignored;
  std::filesystem::resize_file(path, file.pieces.front().first, ignored);
  throw;
}

}  // namespace

void SharedFile::append(const Communicator& ranks, std::string text) {
  const Index offset = std::exchange(size, size + std::ssize(text));
  if (ranks.rank() == 0) pieces.emplace_back(offset, std::move(text));
}

void SharedFile::append(const Tensor& part, std::string_view prefix) {
  const Index row = part.row_bytes();
  const Index step = std::ssize(prefix) + row;
  std::string bytes(part.shape(0) * step, '\0');
  const Index first = part.shape(0) * std::ssize(prefix);
  pack(part, reinterpret_cast<std::byte*>(bytes.data() + first));
  for (Index i = 0; i < part.shape(0) && !prefix.empty(); ++i) {
    std::memmove(&bytes[i * step + prefix.size()], &bytes[first + i * row], row);
    prefix.copy(&bytes[i * step], prefix.size());
  }
  pieces.emplace_back(size + part.raw().offset[0] * step, std::move(bytes));
  size += part.raw().global_shape[0] * step;
}

Folder::Folder(const Registry& registry, const OperationInfo& operation, const Settings& settings,
               Session& session)
    : ranks_(session.ranks()), path_(settings.path("output").value_or("")) {
  Communicator& ranks = ranks_;
  if (ranks.rank() == 0) owner_.emplace(registry, operation, settings, session.job_ranks());
  resumes_ = rank_0_value(ranks, owner_ && owner_->resumes());
  has_earlier_run_ = rank_0_value(ranks, owner_ && owner_->has_earlier_run());
  if (ranks.ranks() == 1) return;
  path_ = broadcast(ranks, std::filesystem::absolute(path_).string());
  // If each rank had a separate folder of that name, rank 0's files would have holes.
  const std::filesystem::path probe =
      broadcast(ranks, partial_path(path_, concat("shared-", std::random_device()())));
  std::optional<formats::TemporaryPath> made;
  if (owner_) std::ofstream{made.emplace(probe).path()}.flush();
  barrier(ranks);
  if (std::ranges::min(all_gather(ranks, std::ifstream(probe).is_open() ? 1 : 0)) == 0)
    throw InputError(
        concat("not every rank sees ", formats::quote(path_), "; choose a folder that all do"));
}

Folder::~Folder() {
  if (writing_.valid()) writing_.wait();
  std::error_code ignored;
  for (const SharedFile& file : files_)
    std::filesystem::remove(partial_path(path_, file.name), ignored);
}

std::set<std::string> Folder::missing_files() const {
  std::istringstream lines(broadcast(ranks_, owner_ ? join(owner_->missing_files(), "\n") : ""));
  std::set<std::string> names;
  for (std::string name; std::getline(lines, name);) names.insert(name);
  return names;
}

void Folder::require_free(Index first_frame) const {
  if (owner_) owner_->require_free(first_frame);
  barrier(ranks_);
}

void Folder::write(std::vector<SharedFile> files, Rename renaming) {
  finish();
  if (!std::exchange(has_begun_, true)) {
    if (owner_) writing(path_, [&] { owner_->remove_partial_files(); });
    barrier(ranks_);
  }
  const std::size_t first = files_.size();
  std::ranges::move(files, std::back_inserter(files_));
  renaming_ = renaming;
  has_renamed_ |= renaming == Rename::now;
  has_earlier_run_ &= !has_renamed_;
  writing_ = std::async(std::launch::async, [this, first] {
    write_own_parts(first);
    if (ranks_.ranks() == 1) rename_into_place();
  });
}

void Folder::finish() {
  if (!writing_.valid()) return;
  {
    const GracePeriod for_the_disk(GracePeriod::Length::unlimited);
    writing_.get();
    barrier(ranks_);
    if (ranks_.ranks() > 1) rename_into_place();
  }
  barrier(ranks_);  // The next files may have the same names.
  if (renaming_ == Rename::now) files_.clear();
}

void Folder::close() {
  finish();
  if (owner_ && has_renamed_) writing(path_ / file_list_name, [&] { owner_->save_list(); });
  barrier(ranks_);
}

void Folder::write_own_parts(std::size_t first) {
  for (SharedFile& file : std::span(files_).subspan(first)) {
    if (file.is_appended) continue;
    if (file.encode) file.append(ranks_, std::exchange(file.encode, nullptr)());
    if (!owner_ && file.pieces.empty()) continue;
    const std::filesystem::path partial = partial_path(path_, file.name);
    writing(path_ / file.name, [&] {
      if (!std::ofstream(partial, std::ios::app))
        throw std::system_error(errno, std::generic_category());
      if (owner_) owner_->pass_access_on(file.name);
      write_pieces(partial, file);
      file.pieces.clear();
    });
  }
}

void Folder::rename_into_place() {
  if (!owner_ || renaming_ == Rename::later) return;
  std::vector<std::string> names(files_.size());
  std::ranges::transform(files_, names.begin(), &SharedFile::name);
  writing(path_, [&] {
    if (owner_->has_earlier_run()) note_ = owner_->clear_earlier_run();
    owner_->list(names);
  });
  for (const SharedFile& file : files_) {
    const std::filesystem::path path = path_ / file.name;
    writing(path, [&] {
      if (file.is_appended) {
        append_pieces(path, file);
      } else {
        std::filesystem::resize_file(partial_path(path_, file.name), file.size);
        std::filesystem::rename(partial_path(path_, file.name), path);
      }
    });
  }
}

}  // namespace weft::io
