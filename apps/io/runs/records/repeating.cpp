#include "runs/records/repeating.hpp"

#include <set>

#include "files/files.hpp"
#include "runs/batches/batch.hpp"
#include "runs/options/path_text.hpp"
#include "runs/pipelines/task.hpp"
#include "runs/records/dependencies.hpp"
#include "runs/reports/report_table.hpp"

namespace weft::io {
namespace {

void add_inputs_of_pass(const RunContext& run, const std::vector<Step>& steps,
                        const std::filesystem::path& home, std::vector<InputRecord>& inputs) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    std::vector<StepInput> read = inputs_of(steps, i);
    std::erase_if(read, [&](const StepInput& input) {
      return is_written_by(std::span(steps).first(i), input.path);
    });
    std::vector<InputRecord> records = describe_inputs(read, &run.fingerprints);
    for (InputRecord& record : records) {
      record.path = path_seen_from(home, record.path);
      if (!steps[i].name.empty()) record.option.insert(0, steps[i].name + '.');
    }
    std::ranges::move(records, std::back_inserter(inputs));
  }
}

/// A file that only the batch or only its record has, if there is one.
std::optional<InputRecord> other_file_of_batch(const RunContext& run,
                                               const std::vector<Step>& steps,
                                               const std::filesystem::path& home,
                                               const std::vector<InputRecord>& recorded) {
  const std::optional<Batch> batch = Batch::find(steps, run.controls);
  if (!batch || batch->is_one_file()) return std::nullopt;
  std::set<std::string> known;
  for (const InputRecord& input : recorded) {
    known.insert(formats::real_path(home / input.path));
  }
  for (Index i = 0; i < batch->size(); ++i) {
    if (known.erase(formats::real_path(batch->file(i))) == 0)
      return InputRecord{batch->option(), tidy_path(batch->file(i))};
  }
  for (const InputRecord& input : recorded) {
    if (input.option == batch->option() && known.contains(formats::real_path(home / input.path)))
      return InputRecord{input.option, tidy_path(home / input.path)};
  }
  return std::nullopt;
}

}  // namespace

void add_recorded_inputs(const RunContext& run, const std::vector<Step>& steps,
                         const std::filesystem::path& home, std::vector<InputRecord>& inputs) {
  const std::optional<Batch> batch = Batch::find(steps, run.controls);
  if (!batch) add_inputs_of_pass(run, steps, home, inputs);
  for (Index i = 0; batch && i < batch->size(); ++i)
    add_inputs_of_pass(run, batch->steps_for(i), home, inputs);
}

void name_own_folder(RunRecord& record, const Step& first) {
  const std::string key = folder_key(first.name.empty() ? first.operation : nullptr);
  if (find_item<std::string>(record.options, key) == nullptr)
    record.options.insert(record.options.begin(), {key, "."});
}

RunRecord record_of_steps(const RunContext& run, const std::vector<Step>& steps,
                          const std::filesystem::path& home, const std::filesystem::path& outputs) {
  const Step& first = steps[0];
  RunRecord record{
      .operation = first.name.empty() ? first.operation->name : "",
      .options = recorded_options(steps, run.whole, run.controls, paths_for_config(home, outputs))};
  name_own_folder(record, first);
  add_recorded_inputs(run, steps, home, record.inputs);
  return record;
}

RunRecord record_of_folder(const RunContext& run, const std::vector<Step>& steps,
                           std::size_t step) {
  const std::vector<std::size_t> sources = sources_of(steps, step);
  std::vector<Step> needed;
  for (const std::size_t source : sources) {
    Step& copy =
        needed.emplace_back(source == step ? steps[step] : steps[source].without_outputs());
    copy.continues_folder = false;
    for (Link& link : copy.links)
      link.step = std::ranges::find(sources, link.step) - sources.begin();
  }
  if (needed.size() == 1) needed[0].name.clear();
  RunContext alone = run;
  alone.controls.input_list.reset();
  const std::filesystem::path folder = steps[step].path("output");
  const std::filesystem::path home = folder_before_moving(folder);
  needed.back().settings.set_path("output", home);
  return record_of_steps(alone, needed, home, home);
}

void compare_with_record(const RunContext& run, const std::vector<Step>& steps,
                         const Options& replaced, Session& session) {
  const std::optional<Config>& config = run.whole.config();
  if (!config || config->record() == nullptr || session.ranks().rank() > 0) return;
  const Options& record = *config->record();
  for (const InputRecord& input : inputs_from(record)) {
    const std::filesystem::path path = config->folder_of(input.option) / input.path;
    if (input.sha256.empty() || Settings(std::nullopt, replaced).is_given(input.option)) continue;
    if (const auto now = run.fingerprints.of(path, Hashing::always);
        now && now->sha256 != input.sha256) {
      session.log(LogLevel::warning,
                  concat("the input ", formats::quote(tidy_path(path)),
                         " has changed since the recorded run, so the result may differ"));
    }
  }
  const auto other =
      other_file_of_batch(run, steps, config->folder_of("input"), inputs_from(record));
  if (const bool is_replaced = std::ranges::any_of(
          replaced, [&](const auto& flag) { return other && flag.first == other->option; });
      other && !is_replaced) {
    session.log(
        LogLevel::warning,
        concat("the batch does not have the files of the recorded run; one that differs is ",
               formats::quote(other->path)));
  }
  if (find_item<Value::List>(record, "changes") != nullptr) {
    session.log(LogLevel::warning,
                "the recorded run was resumed, as its 'changes' says, so the result may differ");
  }
  if (const auto* version = find_item<std::string>(record, "version");
      version != nullptr && *version != WEFT_VERSION)
    session.log(LogLevel::note,
                concat("the recorded run was made by Weft ", abridge(*version, 40)));
}

}  // namespace weft::io
