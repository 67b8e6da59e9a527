#include "runs/folders/run_files.hpp"

#include <sstream>

#include "formats/protobuf/tensorboard.hpp"
#include "formats/svg/chart.hpp"
#include "runs/checkpoints/checkpoint.hpp"
#include "runs/folders/event_log.hpp"
#include "runs/folders/folder_terms.hpp"
#include "runs/folders/frame_files.hpp"
#include "runs/records/run_record.hpp"

namespace weft::io {
namespace {

/// Whether the operation could write a file of that name. `has_frames` says which ports get a file
/// at each frame, and `is_in_range` at which frames.
template <class HasFrames, class IsInRange>
bool is_name_of(const OperationInfo& operation, const std::string& name,
                const HasFrames& has_frames, const IsInRange& is_in_range) {
  if (name == terms_for(operation).table) return true;
  if (name == Checkpoint::file_name) return has_checkpoint(operation);
  return std::ranges::any_of(operation.ports, [&](const PortInfo& port) {
    if (port.role != PortRole::output) return false;
    if (port.series == Series::latest) return name == frame_name(port, 0);
    if (port.series == Series::none || !has_frames(port)) return false;
    const auto frame = frame_in(port, name);
    return frame ? is_in_range(*frame) : name == animation_name(port);
  });
}

enum class Evidence : std::uint8_t {
  none,
  format,    ///< It has the right format, but another program may have written it.
  signature  ///< Only Weft writes such a file.
};

Evidence evidence_in(const std::filesystem::path& file, const OperationInfo& operation) {
  const auto extension = file.extension();
  // A safetensors file names its format after all of a checkpoint's attributes.
  const std::string start = formats::read_start(file, extension == ".safetensors" ? 16 << 20 : 256);
  const auto has = [&](const std::string& part) { return start.find(part) != std::string::npos; };
  if (file.filename() == Checkpoint::file_name) {
    const bool is_own =
        has(R"("format":"weft-checkpoint")") && has(R"("operation":")" + operation.name + '"');
    return is_own ? Evidence::signature : Evidence::none;
  }
  if (has(R"("format":"weft-)") || formats::Chart::maker_of(start) == "")
    return Evidence::signature;
  constexpr std::size_t second_chunk = 37;  // In a PNG file. Weft writes no metadata there.
  const bool has_format =
      (extension == ".csv" && start.starts_with(concat(terms_for(operation).frame, ','))) ||
      (extension == ".ply" && start.starts_with("ply\nformat binary_little_endian 1.0\nelement")) ||
      (extension == ".png" && start.find("IDAT") == second_chunk) ||
      (extension == ".apng" && start.find("acTL") == second_chunk) ||
      (extension == ".npy" && start.starts_with("\x93NUMPY")) ||
      (extension == ".vdb" && start.starts_with(" BDV")) ||
      (extension == ".safetensors" && has(R"({"__metadata__":)"));
  return has_format ? Evidence::format : Evidence::none;
}

bool is_own_event_file(const std::filesystem::path& file) {
  return is_event_file_name(file.filename()) &&
         formats::read_start(file, 64).find(formats::event_file_version) != std::string::npos;
}

/// The files of a run of that operation. The format alone proves nothing, so there must be a file
/// that only Weft writes, or the table and one more file.
std::set<std::string> recognised_files_of(const OperationInfo& operation,
                                          const std::filesystem::path& folder) {
  const auto any = [](const auto&) { return true; };
  std::set<std::string> found;
  bool has_signature = false;
  for (const std::string& name : names_in(folder)) {
    if ((is_record_name(name) && is_run_record(folder / name)) ||
        is_own_event_file(folder / name)) {
      found.insert(name);
      has_signature = true;
    }
    if (!is_name_of(operation, name, any, any)) continue;
    const Evidence evidence = evidence_in(folder / name, operation);
    if (evidence != Evidence::none) found.insert(name);
    has_signature |= evidence == Evidence::signature;
  }
  const bool is_run =
      has_signature || (found.contains(terms_for(operation).table) && found.size() > 1);
  return is_run ? found : std::set<std::string>();
}

/// This loads the library of every tool.
std::vector<const OperationInfo*> baking_operations(const Registry& registry) {
  std::vector<const OperationInfo*> operations = registry.describe_all();
  std::erase_if(operations, [](const OperationInfo* operation) { return !operation->bakes(); });
  return operations;
}

std::set<std::string> read_file_list(const std::filesystem::path& file) {
  std::set<std::string> names;
  std::istringstream lines(formats::read_file(file, 1 << 30));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# weft-files ")) {
      if (line == file_list_heading) continue;
      throw InputError(concat(formats::quote(file),
                              " has the format of a later Weft; use that "
                              "one, or choose another folder with -o"));
    }
    // The list is data, and must not lead out of the folder.
    if (!line.empty() && line[0] != '.' && line.find('/') == std::string::npos) names.insert(line);
  }
  return names;
}

/// Many programs write PNG files as Weft does, so a picture must also be the size of the last one.
bool continues_series(const std::filesystem::path& file, const std::filesystem::path& last,
                      const OperationInfo& operation) {
  constexpr Index png_header = 33;
  return evidence_in(file, operation) != Evidence::none &&
         (file.extension() != ".png" ||
          formats::read_start(file, png_header) == formats::read_start(last, png_header));
}

/// Adds unlisted frames that continue a listed series. Release 1.0 may have written them, or a user
/// may have moved them back from earlier-N.
void add_continued_frames(const OperationInfo& operation, const std::filesystem::path& folder,
                          std::set<std::string>& names) {
  for (const PortInfo& port : operation.ports) {
    std::map<Index, std::string> unlisted;
    for (const std::string& name : names_in(folder)) {
      if (const auto frame = frame_in(port, name); frame && !names.contains(name))
        unlisted[*frame] = name;
    }
    for (const auto& [frame, name] : unlisted) {
      const std::string last = frame_name(port, frame - 1);
      if (names.contains(last) && continues_series(folder / name, folder / last, operation))
        names.insert(name);
    }
  }
}

}  // namespace

bool is_written(const PortInfo& port, const Settings& settings) {
  return port.series != Series::none && port.series != Series::latest &&
         std::ranges::count(settings.value("write").get<Value::List>(), Value(port.name)) > 0;
}

std::optional<Index> planned_last_frame(const OperationInfo& operation, const Settings& settings) {
  if (std::ranges::count(operation.options, "frames", &OptionInfo::name) == 0) return std::nullopt;
  const auto* frames = settings.value("frames").get_if<Index>();
  return frames != nullptr ? std::optional(*frames) : std::nullopt;
}

bool may_write(const OperationInfo& operation, const Settings& settings, const std::string& name,
               Index first_frame) {
  return is_name_of(
      operation, name, [&](const PortInfo& port) { return is_written(port, settings); },
      [&](Index frame) {
        return frame >= first_frame &&
               frame <= planned_last_frame(operation, settings).value_or(frame);
      });
}

std::set<std::string> recognised_files(const std::filesystem::path& folder,
                                       const std::set<std::string>& names,
                                       const OperationInfo& operation, const Registry& registry) {
  std::set<std::string> recognised = recognised_files_of(operation, folder);
  const auto is_unexplained = [&](const std::string& name) {
    std::error_code ignored;
    return !recognised.contains(name) && !is_reserved_in_folder(name) &&
           std::filesystem::is_regular_file(folder / name, ignored);
  };
  if (std::ranges::any_of(names, is_unexplained)) {
    for (const OperationInfo* other : baking_operations(registry))
      recognised.merge(recognised_files_of(*other, folder));
  }
  std::erase_if(recognised, [&](const std::string& name) { return !names.contains(name); });
  return recognised;
}

std::set<std::string> files_of_run_in(const std::filesystem::path& folder,
                                      const OperationInfo& operation, const Registry& registry) {
  const std::vector<std::string> present = names_in(folder);
  if (std::error_code ignored; !std::filesystem::is_regular_file(folder / file_list_name, ignored))
    return recognised_files(folder, {present.begin(), present.end()}, operation, registry);
  std::set<std::string> names = read_file_list(folder / file_list_name);
  add_continued_frames(operation, folder, names);
  const auto may_be_unlisted_frame = [&](const std::string& name) {
    const std::size_t underscore = name.rfind('_');
    return !names.contains(name) && !is_reserved_in_folder(name) &&
           underscore != std::string::npos &&
           name.find_first_of("0123456789", underscore) == underscore + 1;
  };
  if (std::ranges::any_of(present, may_be_unlisted_frame)) {
    for (const OperationInfo* other : baking_operations(registry))
      add_continued_frames(*other, folder, names);
  }
  return names;
}

bool has_listed_files(const std::filesystem::path& folder) try {
  return std::ranges::all_of(read_file_list(folder / file_list_name), [&](const std::string& name) {
    std::error_code ignored;
    return is_event_file_name(name) || std::filesystem::exists(folder / name, ignored);
  });
} catch (const InputError&) {
  return false;
}

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

}  // namespace weft::io
