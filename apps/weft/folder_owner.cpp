#include "folder_owner.hpp"

#include <charconv>
#include <fstream>

#include "checkpoint.hpp"
#include "resume.hpp"
#include "wording.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view earlier_prefix = "earlier-";
constexpr std::string_view partial_suffix = ".partial";

/// Collects the files, and becomes earlier-N once it has them all.
constexpr const char* moving_name = "earlier.partial";

/// Also true of a dangling link.
bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

/// The N of earlier-N; 0 for any other name.
Index earlier_number(const std::string& name) {
  int number = 0;
  if (name.starts_with(earlier_prefix))
    std::from_chars(name.data() + earlier_prefix.size(), name.data() + name.size(), number);
  return name == concat(earlier_prefix, number) ? number : 0;
}

/// The number follows those of all runs that are kept, even if some have been deleted.
fs::path name_as_earlier(const fs::path& moving) {
  const fs::path folder = moving.parent_path();
  Index number = 0;
  for (const std::string& name : names_in(folder)) {
    if (earlier_number(name) > number && is_there(folder / name / file_list_name))
      number = earlier_number(name);
  }
  while (is_there(folder / concat(earlier_prefix, ++number))) {
  }
  fs::path earlier = folder / concat(earlier_prefix, number);
  fs::rename(moving, earlier);
  return earlier;
}

std::string lines_of(const auto& names) { return names.empty() ? "" : join(names, "\n") + '\n'; }

}  // namespace

fs::path partial_path(const fs::path& folder, const std::string& name) {
  return folder / concat('.', name, partial_suffix);
}

bool is_reserved_in_folder(const std::string& name) {
  return name == file_list_name || name == FolderLock::file_name || name == moving_name ||
         earlier_number(name) > 0 || (name.starts_with('.') && name.ends_with(partial_suffix));
}

FolderOwner::FolderOwner(const Registry& registry, const OperationInfo& operation,
                         const Settings& settings, int ranks)
    : operation_(operation),
      settings_(settings),
      path_(settings.path("output").value_or("")),
      proof_(path_ / wording_for(operation).table),
      lock_(path_, ranks),
      listed_(files_of_run_in(path_, registry)),
      resumes_(asks_to_resume(operation, settings) && fs::exists(path_ / Checkpoint::file_name)),
      overwrites_(settings.value(host_name(operation, "overwrite")).get<bool>()) {
  if (resumes_) {
    listed_.insert(Checkpoint::file_name);  // Reading it will show whether it is Weft's.
    return;
  }
  std::erase_if(listed_, [&](const std::string& name) { return !owns(name); });
  has_earlier_run_ = !listed_.empty() || fs::is_directory(fs::symlink_status(path_ / moving_name));
}

// Weft writes no links.
bool FolderOwner::owns(const std::string& name) const {
  return listed_.contains(name) && fs::is_regular_file(fs::symlink_status(path_ / name));
}

std::vector<std::string> FolderOwner::missing_files() const {
  std::vector<std::string> missing;
  std::ranges::copy_if(listed_, std::back_inserter(missing),
                       [&](const std::string& name) { return !is_there(path_ / name); });
  return missing;
}

std::string FolderOwner::in_the_way(const std::string& name) const {
  return concat("the run would replace ", formats::quote(path_ / name),
                ", which Weft did not write; move that, or choose another folder with -o");
}

void FolderOwner::require_free(Index first_frame) const {
  for (const std::string& name : names_in(path_)) {
    const bool is_list = name == file_list_name;
    if (!is_list && !may_write(operation_, settings_, name, first_frame)) continue;
    if (is_list ? !fs::is_regular_file(fs::symlink_status(path_ / name)) : !owns(name))
      throw InputError(in_the_way(name));
    if (resumes_ || overwrites_) const formats::OutputFile proof(path_ / name);
  }
}

void FolderOwner::remove_partial_files() {
  lock_.adopt_file();
  for (const std::string& name : names_in(path_)) {
    if (!name.starts_with('.') || !name.ends_with(partial_suffix)) continue;
    const std::string whole = name.substr(1, name.size() - 1 - partial_suffix.size());
    if (listed_.contains(whole) || may_write(operation_, settings_, whole))
      fs::remove(path_ / name);
  }
}

void FolderOwner::pass_access_on(const std::string& name) const {
  auto access = formats::Access::of(path_ / name);
  if (const auto earlier = earlier_access_.find(name); !access && earlier != earlier_access_.end())
    access = earlier->second;
  if (!access) return;
  try {
    (resumes_ ? *access : access->writable()).apply_to(partial_path(path_, name));
  } catch (const Error&) {
    // Only a file that is moved aside gets past require_free() with a group that cannot be kept.
    fs::permissions(partial_path(path_, name), fs::perms::owner_read | fs::perms::owner_write);
  }
}

void FolderOwner::list(const std::vector<std::string>& names) {
  std::vector<std::string> added;
  for (const std::string& name : names) {
    if (is_there(path_ / name) && !owns(name)) throw Error(in_the_way(name));
    if (listed_.insert(name).second) added.push_back(name);
  }
  if (!is_list_saved_) {
    save_list();
  } else if (!(std::ofstream(path_ / file_list_name, std::ios::app) << lines_of(added)).flush()) {
    throw std::system_error(errno, std::generic_category());
  }
}

void FolderOwner::save_list() {
  formats::OutputFile(path_ / file_list_name).write(lines_of(listed_));
  is_list_saved_ = true;
}

std::string FolderOwner::clear_earlier_run() {
  has_earlier_run_ = false;
  // The checkpoint goes first, so that --resume never goes on with a run that lacks files.
  std::vector<std::string> names;
  std::ranges::copy_if(listed_, std::back_inserter(names),
                       [&](const std::string& name) { return owns(name); });
  std::ranges::stable_partition(names,
                                [](const auto& name) { return name == Checkpoint::file_name; });
  for (const std::string& name : names) {
    if (const auto access = formats::Access::of(path_ / name)) earlier_access_[name] = *access;
  }
  save_list();  // Files that were only recognised may not be once their checkpoint has gone.
  std::string note;
  if (overwrites_) {
    for (const std::string& name : names) fs::remove(path_ / name);
    // What a killed run had begun to move was not this run's to discard.
    if (fs::is_directory(fs::symlink_status(path_ / moving_name)))
      name_as_earlier(path_ / moving_name);
  } else {
    note = concat("the earlier run's files are now in ",
                  formats::quote(move_aside(names).lexically_normal()));
  }
  listed_.clear();
  is_list_saved_ = false;
  return note;
}

// After a kill in here, each file is in one folder or the other, and the next run moves the rest.
fs::path FolderOwner::move_aside(const std::vector<std::string>& names) const {
  const fs::path moving = path_ / moving_name;
  if (std::ranges::any_of(names, [&](const std::string& name) { return is_there(moving / name); }))
    name_as_earlier(moving);
  fs::create_directory(moving);
  for (const std::string& name : names) fs::rename(path_ / name, moving / name);
  std::vector<std::string> moved = names_in(moving);
  std::erase(moved, file_list_name);
  formats::OutputFile(moving / file_list_name).write(lines_of(moved));
  return name_as_earlier(moving);
}

}  // namespace weft::cli
