#include "check/laws/laws.hpp"

#include "check/laws/environment.hpp"

namespace weft::conformance {
namespace {

void check_plain_run(const Subject& subject, const OperationInfo& info, const SampleReader& read) {
  for (const auto& [sample, recording, seconds] : run_baselines(subject, info, read)) {
    expect(recording.changed_input.empty(), sample.label, "it writes to its input '",
           recording.changed_input, "'");
    const auto is_made = [](const auto& output) { return static_cast<bool>(output.second); };
    expect(sample.outputs.empty() || !sample.label.empty() ||
               std::ranges::any_of(recording.snapshots.back().outputs, is_made),
           "it sets none of its outputs");
    expect(!info.bakes() || recording.snapshots[0].frame, "it has a series, and reaches no frame");
  }
}

void check_finite(const Examination& exam) {
  for (const auto& [sample, recording, seconds] : exam.baselines) {
    for (const auto& [port, data] : sample.inputs) {
      if (!first_non_finite(data, port).empty())
        throw Unsupported(concat("the input '", port, "' is not finite"));
    }
    for (const Snapshot& snapshot : recording.snapshots) {
      const std::string when = snapshot.frame ? concat("in frame ", *snapshot.frame, ", ") : "";
      for (const auto& [port, data] : snapshot.outputs) {
        const std::string text = first_non_finite(data, port);
        expect(text.empty(), sample.label, when, text);
      }
    }
  }
}

struct Law {
  const char* name;
  int code;  // WEFT_LAW_*, or 0 if an operation cannot be exempt.
  std::function<void(const Examination&)> check;
};

std::vector<Law> laws_for(const OperationInfo& info) {
  std::vector<Law> laws{{"finite outputs", WEFT_LAW_FINITE, check_finite},
                        {"same result on any number of threads", WEFT_LAW_THREADS, check_threads},
                        {"same result on any number of ranks", WEFT_LAW_RANKS, check_ranks},
                        {"same result on each of its backends", WEFT_LAW_BACKENDS, check_backends},
                        {"same result after a stop and a resume", WEFT_LAW_RESUME, check_resume},
                        {"same result on a second run", WEFT_LAW_REPEAT, check_second_run},
                        {"same result with strided inputs", WEFT_LAW_STRIDES, check_strides}};
  if (!is_environment(info)) return laws;
  const auto flag = [](const char* name) {
    return [name](const Examination& exam) { check_flag(exam, name); };
  };
  laws.insert(laws.end(),
              {{"protocol: it ends after its steps", 0, check_steps_option},
               {"protocol: the seed chooses the episodes", WEFT_LAW_SEED, check_seed},
               {"protocol: outputs keep their addresses", 0, check_addresses},
               {"protocol: each step reads the actions", 0, check_actions_are_read},
               {"protocol: each step writes the rewards", 0, check_rewards_are_written},
               {"protocol: terminated is cleared", 0, flag("terminated")},
               {"protocol: truncated is cleared", 0, flag("truncated")},
               {"protocol: a new episode begins in the same step", 0, check_new_episodes}});
  if (std::ranges::count(info.options, "autoreset", &OptionInfo::name) > 0)
    laws.push_back({"protocol: autoreset in the next step", 0, check_next_step});
  return laws;
}

}  // namespace

Cases law_cases(const OperationInfo& info, const SampleReader& read, const std::string& title) {
  Cases cases;
  const auto add = [&](const char* name, const std::function<void(const Subject&)>& run) {
    cases.push_back({.operation = info.name,
                     .name = name + title,
                     .run = run,
                     .kind = read ? CaseKind::law : CaseKind::made_up_law});
  };
  if (is_environment(info)) {
    add("protocol: its ports and options", [&info](const Subject&) {
      expect(missing_declaration(info).empty(), "it lacks ", missing_declaration(info));
    });
  }
  add("a plain run, which leaves its inputs unchanged",
      [&info, read](const Subject& subject) { check_plain_run(subject, info, read); });
  for (const Law& law : laws_for(info)) {
    add(law.name, [&info, read, law](const Subject& subject) {
      // Of a launcher's ranks, only the first is needed for the other laws.
      if (law.code != WEFT_LAW_RANKS && subject.placement.communicator->rank() > 0) return;
      if (!subject.handed_over.empty()) return check_second_process(subject, info, read);
      law.check(Examination(subject, info, read, law.code));
    });
  }
  return cases;
}

}  // namespace weft::conformance
