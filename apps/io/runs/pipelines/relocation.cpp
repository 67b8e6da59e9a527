#include "runs/pipelines/relocation.hpp"

#include "files/sha256.hpp"
#include "runs/batches/batch.hpp"
#include "runs/jobs/ports.hpp"
#include "runs/options/path_text.hpp"

namespace weft::io {
namespace {

bool looks_like_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return formats::format_named(path) != nullptr && !std::filesystem::is_directory(path, ignored);
}

/// The extension of the first input, if the output can have that; or else the output's usual one.
std::string extension_for_output(const Step& step) {
  const std::vector<PortKind> kinds = kinds_of(forms_of(*step.operation, "output"));
  const std::vector<std::string> inputs = step.read_keys();
  if (!inputs.empty()) {
    const std::filesystem::path input = step.path(inputs[0]);
    const formats::Format* format = formats::format_named(input);
    if (format != nullptr && format->write && !formats::has_gzip_name(input) &&
        formats::kind_for(*format, kinds) == kinds[0])
      return input.extension();
  }
  if (kinds[0] == PortKind::array) return ".npy";
  if (kinds[0] == PortKind::image || kinds[0] == PortKind::mask) return ".png";
  const std::string extensions = formats::extensions_for(kinds, kinds[0]);
  return extensions.substr(0, extensions.find_first_of(", "));
}

/// The name of the port `output` when the user has given a folder in its place.
std::filesystem::path name_for_output(const Step& step, const RunControls& controls) {
  const std::optional<Config>& config = step.settings.config();
  const auto* in_config = config ? find_item<std::string>(config->values(), "output") : nullptr;
  if (in_config != nullptr && formats::format_named(*in_config) != nullptr)
    return split_at_placeholders(*in_config).second;
  return (Batch::is_in({step}, controls) ? "{dir}/{name}" : "output") + extension_for_output(step);
}

/// The folder that the user has named for the whole run, if any.
std::optional<std::filesystem::path> named_folder(Task& task) {
  Step& first = task.steps[0];
  if (!first.name.empty()) return task.whole.path("output");
  const std::string key = folder_key(first.operation);
  auto path = first.settings.path(key);
  if (!path || first.operation->bakes()) return std::nullopt;
  if (forms_of(*first.operation, key).empty()) return path;
  if (looks_like_file(*path)) return std::nullopt;
  first.settings.set_path(key, *path / name_for_output(first, task.controls));
  return path;
}

/// The folder of the last output, which is that output itself if the step writes a folder.
std::filesystem::path folder_of_last_output(const std::vector<Step>& steps) {
  const auto last = std::find_if(steps.rbegin(), steps.rend(),
                                 [](const Step& step) { return !step.written_keys().empty(); });
  if (last == steps.rend())
    throw InputError("a sweep needs a folder for its results; give one with -o");
  const std::filesystem::path path = last->path(last->written_keys()[0]);
  const bool is_folder = last->operation->bakes() && !has_placeholders(path);
  return is_folder ? path : split_at_placeholders(path).first;
}

/// Where an output goes within the run's folder. One that lies below `home` keeps its place there.
std::filesystem::path place_in_folder(const Step& step, const std::filesystem::path& output,
                                      const std::filesystem::path& home, bool is_repeat) {
  std::filesystem::path inner = part_below(home, output);
  if (inner == "." && !step.name.empty() && !is_repeat)
    inner.clear();  // The folder has a run.toml.
  if (!inner.empty()) return inner;
  return split_at_placeholders(formats::real_path(output)).second;
}

}  // namespace

void move_outputs_into_folder(Task& task, const std::string& subfolder) {
  const std::optional<Config>& config = task.whole.config();
  const bool is_repeat = config && config->record() != nullptr;
  if (subfolder.empty() && !is_repeat && task.steps[0].name.empty()) return;
  const auto named = named_folder(task);
  if (subfolder.empty() && !named) return;
  const std::filesystem::path root = named ? *named : folder_of_last_output(task.steps);
  const std::filesystem::path folder = subfolder.empty() ? root : root / subfolder;
  task.folder = folder;

  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> moves;
  for (Step& step : task.steps) {
    for (const std::string& key : step.read_keys()) {
      const std::filesystem::path input = step.path(key);
      for (const auto& [from, to] : moves) {
        const std::filesystem::path inner =
            part_below(formats::real_path(from), formats::real_path(input));
        if (inner.empty()) continue;
        step.settings.set_path(key, inner == "." ? to : to / inner);
        if (std::ranges::count(step.moved_keys, key) == 0) step.moved_keys.push_back(key);
      }
    }
    for (const std::string& key : step.written_keys()) {
      const std::filesystem::path from = step.path(key);
      const std::filesystem::path home =
          is_repeat && !step.name.empty() ? step.settings.base_of(key) : root;
      const std::filesystem::path inner = place_in_folder(step, from, home, is_repeat);
      step.settings.set_path(
          key, moves.emplace_back(from, inner == "." ? folder : folder / inner).second);
      step.moved_keys.push_back(key);
    }
    if (step.written_keys().empty())
      step.record_name = folder / (".step-" + formats::sha256_of(step.name).substr(0, 16));
  }
}

}  // namespace weft::io
