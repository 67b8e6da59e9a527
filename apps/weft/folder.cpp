#include "folder.hpp"

#include <weft/gather.hpp>

#include <fstream>

namespace weft::cli {
namespace {

template <class Action>
void writing(const std::filesystem::path& path, const Action& action) {
  try {
    action();
  } catch (const std::system_error& failure) {
    throw Error(concat("cannot write ", formats::quote(path), ": ", failure.code().message()));
  }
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

Folder::Folder(const std::filesystem::path& path, const std::string& first_file,
               Communicator& ranks)
    : ranks_(ranks) {
  if (ranks.rank() == 0) proof_.emplace(path / first_file);
  path_ = ranks.ranks() > 1
              ? std::filesystem::path(broadcast(ranks, std::filesystem::absolute(path).string()))
              : path;
  if (ranks.ranks() == 1) return;
  // Ranks with a folder of that name each would leave holes in rank 0's files.
  const std::filesystem::path probe = partial({"shared"});
  if (ranks.rank() == 0) std::ofstream{probe}.flush();
  barrier(ranks);
  const bool is_shared =
      std::ranges::min(all_gather(ranks, std::ifstream(probe).is_open() ? 1 : 0)) > 0;
  if (ranks.rank() == 0) std::filesystem::remove(probe);
  if (!is_shared)
    throw InputError(
        concat("not every rank sees ", formats::quote(path), "; choose a folder that all do"));
}

Folder::~Folder() {
  if (writing_.valid()) writing_.wait();
  std::error_code ignored;
  for (const SharedFile& file : files_) std::filesystem::remove(partial(file), ignored);
}

// The name is the same in every run, so what a kill leaves behind is used up by the next.
std::filesystem::path Folder::partial(const SharedFile& file) const {
  return path_ / concat('.', file.name, ".partial");
}

void Folder::write(std::vector<SharedFile> files) {
  finish();
  files_ = std::move(files);
  writing_ = std::async(std::launch::async, [this] {
    write_own_parts();
    if (ranks_.ranks() == 1) give_names();
  });
}

void Folder::finish() {
  if (!writing_.valid()) return;
  writing_.get();
  barrier(ranks_);
  if (ranks_.ranks() > 1 && ranks_.rank() == 0) give_names();
  barrier(ranks_);  // The next files may have the same names.
  files_.clear();
}

void Folder::write_own_parts() {
  for (SharedFile& file : files_) {
    if (file.encode) file.append(ranks_, file.encode());
    writing(path_ / file.name, [&] {
      for (const auto& piece : file.pieces) {
        if (!std::ofstream(partial(file), std::ios::app))
          throw std::system_error(errno, std::generic_category());
        formats::write_at(partial(file), piece.first,
                          [&](const formats::Sink& sink) { sink(piece.second); });
      }
    });
  }
}

void Folder::give_names() {
  for (const SharedFile& file : files_) {
    writing(path_ / file.name, [&] {
      std::filesystem::resize_file(partial(file), file.size);
      std::filesystem::rename(partial(file), path_ / file.name);
    });
  }
}

}  // namespace weft::cli
