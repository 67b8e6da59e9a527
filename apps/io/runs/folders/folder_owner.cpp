#include "runs/folders/folder_owner.hpp"

#include <unistd.h>
#include <charconv>
#include <fstream>

#include "runs/checkpoints/checkpoint.hpp"
#include "runs/checkpoints/resume.hpp"
#include "runs/folders/event_log.hpp"
#include "runs/folders/folder_terms.hpp"
#include "runs/records/run_record.hpp"

namespace weft::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view earlier_prefix = "earlier-";
constexpr std::string_view partial_suffix = ".partial";

/// An earlier run's files are moved into this folder, which is then renamed to earlier-N.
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

/// Renames the folder to earlier-N, with an N above that of every run that is still kept.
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

/// If the group cannot be kept, the file becomes private. That happens only when the old file is
/// moved aside, since require_free() refuses the other cases.
void apply_or_make_private(const formats::Access& access, const fs::path& file) {
  try {
    access.apply_to(file);
  } catch (const Error&) {
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  }
}

std::string lines_of(const auto& names) { return names.empty() ? "" : join(names, "\n") + '\n'; }

/// Replaces the folder's list even if that is read-only, or another user's.
void write_file_list(const fs::path& folder, const auto& names) {
  const fs::path list = folder / file_list_name;
  const formats::TemporaryPath partial(partial_path(folder, file_list_name));
  fs::remove(partial.path());
  std::ofstream{partial.path()}.flush();
  formats::write_at(partial.path(), 0, [&](const formats::Sink& sink) {
    sink(concat(file_list_heading, '\n', lines_of(names)));
  });
  if (const auto access = formats::Access::of(list))
    apply_or_make_private(access->writable(), partial.path());
  fs::rename(partial.path(), list);
}

/// An unused name in the folder, with which to test that the folder can be written.
fs::path name_for_write_check(const fs::path& table) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(table, ignored)) ? partial_path(table.parent_path(), "weft")
                                                        : table;
}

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
      write_check_(name_for_write_check(path_ / terms_for(operation).table)),
      lock_(path_, ranks),
      listed_(files_of_run_in(path_, operation, registry)),
      resumes_(asks_to_resume(operation, settings) && fs::exists(path_ / Checkpoint::file_name)),
      overwrites_(settings.value(host_name(operation, "overwrite")).get<bool>()) {
  if (resumes_) listed_.insert(Checkpoint::file_name);  // Reading it shows whether it is Weft's.
  // A user may have copied a record here to run it, or have put a config of their own in its place.
  std::erase_if(listed_, is_record_name);
  if (const std::string record = record_name_in(path_); is_run_record(path_ / record))
    listed_.insert(record);
  if (resumes_ || overwrites_) recognised_ = recognised_files(path_, listed_, operation, registry);
  if (resumes_) return;
  std::erase_if(listed_, [&](const std::string& name) { return !owns(name); });
  has_earlier_run_ = !listed_.empty() || fs::is_directory(fs::symlink_status(path_ / moving_name));
}

// A link is never the run's, since Weft writes none.
bool FolderOwner::owns(const std::string& name) const {
  return listed_.contains(name) && fs::is_regular_file(fs::symlink_status(path_ / name));
}

// The list may be stale, and name a file that the user has since put there.
bool FolderOwner::may_discard(const std::string& name) const {
  return owns(name) && (recognised_.contains(name) || fs::is_empty(path_ / name));
}

// In a folder with the sticky bit, such as /tmp, only a file's owner may rename it.
void FolderOwner::require_movable() const {
  const formats::Access folder = formats::Access::of(path_).value_or(formats::Access());
  if ((folder.mode & S_ISVTX) == 0 || geteuid() == 0 || geteuid() == folder.owner) return;
  for (const std::string& name : names_in(path_)) {
    const auto file = formats::Access::of(path_ / name);
    if ((name == file_list_name || owns(name)) && file && file->owner != geteuid()) {
      throw InputError(concat("cannot move or replace ", formats::quote(path_ / name),
                              ", which is another user's; choose another folder with -o"));
    }
  }
}

std::vector<std::string> FolderOwner::missing_files() const {
  std::vector<std::string> missing;
  std::ranges::copy_if(listed_, std::back_inserter(missing),
                       [&](const std::string& name) { return !is_there(path_ / name); });
  return missing;
}

std::string FolderOwner::conflict_message(const std::string& name) const {
  return concat("the run would replace ", formats::quote(path_ / name),
                ", which Weft did not write; move that, or choose another folder with -o");
}

void FolderOwner::require_free(Index first_frame) const {
  const std::string record = record_name_in(path_);
  for (const std::string& name : names_in(path_)) {
    if (name == file_list_name && !fs::is_regular_file(fs::symlink_status(path_ / name)))
      throw InputError(conflict_message(name));
    if (!may_write(operation_, settings_, name, first_frame) && name != record) continue;
    if (resumes_ ? !may_discard(name) : !owns(name)) throw InputError(conflict_message(name));
    if (may_discard(name) && (resumes_ || overwrites_))
      const formats::OutputFile write_check(path_ / name);
  }
  require_movable();
}

void FolderOwner::remove_partial_files() {
  lock_.adopt_file();
  formats::Leftovers leftovers;
  for (const fs::path& write_check :
       {path_ / terms_for(operation_).table, partial_path(path_, "weft")})
    leftovers.remove_for(write_check);
  for (const std::string& name : names_in(path_)) {
    if (!name.starts_with('.') || !name.ends_with(partial_suffix)) continue;
    const std::string whole = name.substr(1, name.size() - 1 - partial_suffix.size());
    if (listed_.contains(whole) || is_record_name(whole) || is_event_file_name(whole) ||
        may_write(operation_, settings_, whole))
      fs::remove(path_ / name);
  }
}

void FolderOwner::pass_access_on(const std::string& name) const {
  auto access = formats::Access::of(path_ / name);
  if (const auto earlier = earlier_access_.find(name); !access && earlier != earlier_access_.end())
    access = earlier->second;
  if (access)
    apply_or_make_private(resumes_ ? *access : access->writable(), partial_path(path_, name));
}

void FolderOwner::list(const std::vector<std::string>& names) {
  std::vector<std::string> added;
  for (const std::string& name : names) {
    if (is_there(path_ / name) && !owns(name)) throw Error(conflict_message(name));
    if (listed_.insert(name).second) added.push_back(name);
  }
  if (!is_list_saved_) {
    save_list();
  } else if (!added.empty() &&
             !(std::ofstream(path_ / file_list_name, std::ios::app) << lines_of(added)).flush()) {
    throw std::system_error(errno, std::generic_category());
  }
}

void FolderOwner::save_list() {
  write_file_list(path_, listed_);
  is_list_saved_ = true;
}

std::string FolderOwner::clear_earlier_run() {
  has_earlier_run_ = false;
  // The checkpoint goes first, so that --resume never goes on with a run that lacks files.
  std::vector<std::string> names;
  std::ranges::copy_if(listed_, std::back_inserter(names),
                       [&](const std::string& name) { return owns(name); });
  std::ranges::partition(names, [](const auto& name) { return name == Checkpoint::file_name; });
  for (const std::string& name : names) {
    if (const auto access = formats::Access::of(path_ / name)) earlier_access_[name] = *access;
  }
  save_list();  // Without their checkpoint, unlisted files might no longer be recognised.
  std::string note;
  if (overwrites_) {
    for (const std::string& name : names) {
      if (may_discard(name)) fs::remove(path_ / name);
    }
    std::erase_if(names, [&](const std::string& name) { return !is_there(path_ / name); });
    // Files that a killed run had begun to move are kept, even with --overwrite.
    if (fs::is_directory(fs::symlink_status(path_ / moving_name)))
      name_as_earlier(path_ / moving_name);
    if (!names.empty()) {
      note = concat("files that may not be Weft's, such as ", formats::quote(names.front()),
                    ", are now in ", formats::quote(move_aside(names).lexically_normal()));
    }
  } else {
    note = concat("the earlier run's files are now in ",
                  formats::quote(move_aside(names).lexically_normal()));
  }
  listed_.clear();
  is_list_saved_ = false;
  return note;
}

// If this is killed halfway, each file is in one folder or the other, and the next run moves the
// rest.
fs::path FolderOwner::move_aside(const std::vector<std::string>& names) const {
  const fs::path moving = path_ / moving_name;
  if (std::ranges::any_of(names, [&](const std::string& name) { return is_there(moving / name); }))
    name_as_earlier(moving);
  fs::create_directory(moving);
  for (const std::string& name : names) fs::rename(path_ / name, moving / name);
  std::vector<std::string> moved = names_in(moving);
  std::erase_if(moved, is_reserved_in_folder);
  write_file_list(moving, moved);
  return name_as_earlier(moving);
}

}  // namespace weft::io
