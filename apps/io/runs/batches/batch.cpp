#include "runs/batches/batch.hpp"

#include <map>
#include <set>

#include "files/files.hpp"
#include "files/sha256.hpp"
#include "runs/batches/pattern_note.hpp"
#include "runs/options/path_text.hpp"
#include "runs/records/output_record.hpp"

namespace weft::io {
namespace {

constexpr std::string_view name_placeholder = "{name}";
constexpr std::string_view dir_placeholder = "{dir}";

// In a template these stand for the placeholders, so that the name of a config's folder stays as it
// is.
constexpr char name_code = '\1';
constexpr char dir_code = '\2';

std::string with_codes(std::string text) {
  for (const auto& [placeholder, code] :
       {std::pair{name_placeholder, name_code}, {dir_placeholder, dir_code}}) {
    for (std::size_t at = text.find(placeholder); at != std::string::npos;
         at = text.find(placeholder))
      text.replace(at, placeholder.size(), 1, code);
  }
  return text;
}

std::string filled(std::string_view codes, const BatchFile& file) {
  std::string path;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] == name_code) {
      path += file.name();
    } else if (codes[i] != dir_code) {
      path += codes[i];
    } else if (!file.folders.empty()) {
      path += file.folders;
    } else if ((path.empty() || path.ends_with('/')) && codes.substr(i + 1).starts_with('/')) {
      ++i;  // An empty {dir} takes its slash with it.
    }
  }
  return path.empty() ? "." : path;
}

const std::string& text_of_setting(const Step& step, const std::string& key) {
  return step.settings.value(key).get<std::string>();
}

/// Whether a setting is a glob pattern. It is not if a file has exactly that name.
bool is_pattern(const Settings& settings, const std::string& key) {
  const auto* text = settings.value(key).get_if<std::string>();
  std::error_code ignored;
  return text != nullptr && has_wildcards(*text) &&
         !std::filesystem::exists(settings.locate(key, *text), ignored);
}

}  // namespace

bool has_placeholders(const std::string& path) {
  return path.find(name_placeholder) != std::string::npos ||
         path.find(dir_placeholder) != std::string::npos;
}

std::pair<std::filesystem::path, std::filesystem::path> split_at_placeholders(
    const std::string& path) {
  const std::size_t first = std::min(path.find(name_placeholder), path.find(dir_placeholder));
  const std::size_t end = path.rfind('/', first) + 1;
  return {end > 0 ? path.substr(0, end) : ".", path.substr(end)};
}

Batch::Batch(std::vector<Step> steps) : steps_(std::move(steps)) {
  for (const bool is_output : {true, false}) {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      // Other inputs may have placeholders too, such as a mask for each file.
      for (const std::string& key : is_output ? steps_[i].written_keys() : steps_[i].read_keys()) {
        const std::string& text = text_of_setting(steps_[i], key);
        if (!has_placeholders(text) || (!is_output && stamp_of(steps_[i].path(key)))) continue;
        templates_.push_back(
            {{i, key}, steps_[i].settings.locate(key, with_codes(text)), is_output});
      }
    }
  }
}

std::optional<Batch::Slot> Batch::find_pattern() {
  std::optional<Slot> found;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    for (const std::string& key : steps_[i].read_keys()) {
      if (!is_pattern(steps_[i].settings, key)) continue;
      if (found)
        throw InputError(
            concat("both '", found->key, "' and '", key, "' are patterns; a batch has one"));
      found = {i, key};
      root_ = Pattern(steps_[i].path(key), text_of_setting(steps_[i], key)).root();
    }
  }
  return found;
}

/// The input that is a pattern in the config, and that the user has given a file for.
std::optional<Batch::Slot> Batch::find_replaced_pattern() {
  for (const Slot& slot : plain_inputs()) {
    const std::optional<Config>& config = steps_[slot.step].settings.config();
    const auto* text = config ? find_item<std::string>(config->values(), slot.key) : nullptr;
    if (!config || text == nullptr || !has_wildcards(*text) ||
        *text == text_of_setting(steps_[slot.step], slot.key))
      continue;
    root_ = Pattern(path_from(config->folder_of(slot.key), *text), *text).root();
    return slot;
  }
  return std::nullopt;
}

/// The one of the `slots` that was a pattern or a list when a batch last wrote to the same outputs.
std::optional<Batch::Slot> Batch::recall_pattern(const std::vector<Slot>& slots) {
  const auto folder = output_folder();
  const auto note = folder ? PatternNote::read(*folder) : std::nullopt;
  for (const Slot& slot : slots) {
    if (!note || note->step != steps_[slot.step].name || note->input != slot.key) continue;
    root_ = note->root;
    return slot;
  }
  return std::nullopt;
}

/// The inputs that name one file.
std::vector<Batch::Slot> Batch::plain_inputs() const {
  std::vector<Slot> slots;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    for (const std::string& key : steps_[i].read_keys()) {
      if (!has_placeholders(text_of_setting(steps_[i], key))) slots.push_back({i, key});
    }
  }
  return slots;
}

Batch::Slot Batch::find_slot_for_list() {
  if (const auto pattern = find_pattern()) return *pattern;
  std::vector<Slot> missing;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    for (const std::string& key : steps_[i].missing_keys()) missing.push_back({i, key});
  }
  if (missing.size() > 1) {
    throw InputError(concat("--inputs stands for one input, and both '", missing[0].key, "' and '",
                            missing[1].key, "' are missing; give one of them"));
  }
  if (missing.empty())
    throw InputError("--inputs stands for an input that is left out, and none is");
  return recall_pattern(missing).value_or(missing[0]);
}

// Without better evidence, it is the last required input of the first step that has any.
Batch::Slot Batch::find_slot_for_file() {
  if (const auto replaced = find_replaced_pattern()) return *replaced;
  if (const auto recalled = recall_pattern(plain_inputs())) return *recalled;
  std::optional<Slot> found;
  for (const Slot& slot : plain_inputs()) {
    const auto& ports = steps_[slot.step].operation->ports;
    const bool is_required =
        std::ranges::find(ports, slot.key, &PortInfo::name)->role == PortRole::input;
    if (!found || (found->step == slot.step && is_required)) found = slot;
  }
  if (found) return *found;
  const auto& [step, key] = templates_[0].slot;
  throw InputError(
      concat('\'', text_of_setting(steps_[step], key),
             "' is for a batch, and no input is a pattern; give one such as '*.png', in quotes"));
}

bool Batch::is_in(const std::vector<Step>& steps, const RunControls& controls) {
  return controls.input_list || std::ranges::any_of(steps, [](const Step& step) {
           const auto varies = [&](const std::string& key) {
             return is_pattern(step.settings, key) ||
                    (has_placeholders(text_of_setting(step, key)) && !stamp_of(step.path(key)));
           };
           const auto has_placeholder = [&](const std::string& key) {
             return has_placeholders(text_of_setting(step, key));
           };
           return std::ranges::any_of(step.read_keys(), varies) ||
                  std::ranges::any_of(step.written_keys(), has_placeholder);
         });
}

std::optional<Batch> Batch::find(const std::vector<Step>& steps, const RunControls& controls) {
  if (!is_in(steps, controls)) return std::nullopt;
  Batch batch(steps);
  if (controls.input_list) {
    batch.slot_ = batch.find_slot_for_list();
    batch.files_ = files_in_list(*controls.input_list, batch.root_);
  } else if (const auto pattern = batch.find_pattern()) {
    batch.slot_ = *pattern;
    const Step& step = steps[pattern->step];
    batch.files_ = Pattern(step.path(pattern->key), text_of_setting(step, pattern->key)).files();
    if (batch.files_.empty()) {
      throw InputError(concat("no file is named like ", formats::quote(step.path(pattern->key)),
                              "; check the path, and write \\[ for a bracket in a name"));
    }
    batch.leave_out_own_outputs();
  } else {
    batch.slot_ = batch.find_slot_for_file();
    batch.is_one_file_ = true;
    batch.files_ = {file_below(batch.root_ ? &*batch.root_ : nullptr,
                               steps[batch.slot_.step].path(batch.slot_.key))};
    return batch;
  }
  batch.require_distinct_outputs();
  return batch;
}

// A pattern may match the outputs of an earlier run of the same batch, or of another shard.
void Batch::leave_out_own_outputs() {
  std::map<std::string, bool> has_records;      // By folder.
  std::map<std::string, std::string> recorded;  // The files that have records, by their real paths.
  for (const BatchFile& file : files_) {
    const auto [folder, is_new] =
        has_records.try_emplace(file.path.substr(0, file.path.rfind('/') + 1));
    if (std::error_code ignored; is_new)
      folder->second = std::filesystem::exists(folder->first + records_folder_name, ignored);
    if (folder->second && stamp_of(record_path(file.path)))
      recorded[formats::real_path(file.path)] = file.path;
  }
  if (recorded.empty()) return;
  std::set<std::string> outputs;
  for (const BatchFile& file : files_) {
    for (const Template& output : templates_) {
      if (!output.is_output) continue;
      const auto found = recorded.find(formats::real_path(filled(output.path, file)));
      if (found != recorded.end() && found->second != file.path) outputs.insert(found->second);
    }
  }
  std::erase_if(files_, [&](const BatchFile& file) { return outputs.contains(file.path); });
}

void Batch::require_distinct_outputs() const {
  for (const Step& step : steps_) {
    for (const std::string& key : step.written_keys()) {
      if (const std::string& text = text_of_setting(step, key); !has_placeholders(text))
        throw InputError(concat("each file of the batch would be written to '", text,
                                "'; put {name} in that path"));
    }
  }
  if (!output_folder()) return;
  const std::string& output = templates_[0].path;
  std::vector<std::pair<std::size_t, Index>> hashes(size());
  for (Index i = 0; i < size(); ++i)
    hashes[i] = {std::hash<std::string>()(filled(output, files_[i])), i};
  std::ranges::sort(hashes);
  for (std::size_t i = 1; i < hashes.size(); ++i) {
    if (hashes[i - 1].first != hashes[i].first) continue;
    const BatchFile& first = files_[hashes[i - 1].second];
    const BatchFile& second = files_[hashes[i].second];
    if (filled(output, first) != filled(output, second)) continue;
    if (first.path == second.path)
      throw InputError(concat(formats::quote(first.path), " is listed twice; take one out"));
    const bool differ_in_name = first.name() != second.name();
    throw InputError(concat(formats::quote(first.path), " and ", formats::quote(second.path),
                            " would have the same output; ",
                            differ_in_name ? "put {name} in its path"
                            : first.folders != second.folders
                                ? "put {dir} in its path"
                                : "rename one, or narrow the pattern"));
  }
}

std::optional<std::filesystem::path> Batch::output_folder() const {
  if (templates_.empty() || !templates_[0].is_output) return std::nullopt;
  const std::string& path = templates_[0].path;
  return path.substr(0, path.rfind('/', path.find_first_of({name_code, dir_code})) + 1) + '.';
}

void Batch::remember_pattern() const {
  const auto folder = output_folder();
  const auto has_dir = [](const Template& one) {
    return one.path.find(dir_code) != std::string::npos;
  };
  if (!is_one_file_ && folder && root_ &&
      (plain_inputs().size() > 1 || std::ranges::any_of(templates_, has_dir)))
    PatternNote{steps_[slot_.step].name, slot_.key, *root_}.write(*folder);
}

std::string Batch::option() const {
  const std::string& step = steps_[slot_.step].name;
  return step.empty() ? slot_.key : step + '.' + slot_.key;
}

std::string Batch::digest() const {
  std::string names;
  for (const BatchFile& file : files_) names += file.folders + '/' + file.name() + '\0';
  return formats::sha256_of(names);
}

std::vector<Step> Batch::steps_for(Index i) const {
  std::vector<Step> steps = steps_;
  for (const auto& [slot, path, is_output] : templates_)
    steps[slot.step].settings.set_path(slot.key, filled(path, files_[i]));
  steps[slot_.step].settings.set_path(slot_.key, files_[i].path);
  for (Step& step : steps) {
    if (!step.record_name.empty())
      step.record_name +=
          '-' + formats::sha256_of(files_[i].folders + '/' + files_[i].name()).substr(0, 32);
  }
  return steps;
}

std::vector<Step> Batch::shared_steps() const {
  std::vector<Step> steps = steps_for(0);
  for (const Template& path : templates_) {
    if (!path.is_output) steps[path.slot.step].settings.replace(path.slot.key, {});
  }
  steps[slot_.step].settings.replace(slot_.key, {});
  return steps;
}

}  // namespace weft::io
