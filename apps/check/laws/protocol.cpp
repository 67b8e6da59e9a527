// The rules of <weft/sdk/environment.hpp>. The Driver checks the spaces and the shapes in each run.
#include "check/laws/environment.hpp"
#include "check/laws/laws.hpp"

namespace weft::conformance {
namespace {

/// An instance of the environment under a driver.
struct Driven {
  Driven(const Examination& exam, const Sample& sample, std::uint64_t policy = 1)
      : count(count_in(sample, "environments")),
        environment(create(exam, sample)),
        driver(*environment, count, 0, policy) {}

  static std::unique_ptr<Operation> create(const Examination& exam, const Sample& sample) {
    auto instance = create_share(exam.subject.registry, sample, exam.plain.placement);
    for (const auto& [port, data] : sample.inputs) instance->data(port) = data;
    return instance;
  }

  Index count;
  std::unique_ptr<Operation> environment;
  Driver driver;
};

const Sample& job_of(const Examination& exam) { return exam.baselines[0].sample; }

/// For each environment, a hash of all that it has shown and paid.
std::vector<std::size_t> digests_of(const Examination& exam, const Sample& sample,
                                    std::uint64_t policy) {
  Driven run(exam, sample, policy);
  std::vector<std::size_t> digests(run.count);
  for (Index step = 0; step < count_in(sample, "steps"); ++step) {
    run.driver.step();
    for (Index i = 0; i < run.count; ++i) {
      const char* last = run.driver.has_ended(i) ? "final-observations" : "observations";
      for (const char* port : {"observations", "rewards", last})
        digests[i] = 31 * digests[i] + std::hash<std::string_view>()(run.driver.row(port, i));
    }
  }
  return digests;
}

/// The job with enough environments and steps for rare ends of episodes to show, as far as the
/// memory and a few seconds allow.
Sample long_job_of(const Examination& exam) {
  constexpr Index usual_count = 96, usual_steps = 1100;  // Many time limits are 1000 steps.
  constexpr double most_seconds = 5;
  const Baseline& plain = exam.baselines[0];
  const Tensor& shown = plain.recording.snapshots[0].outputs.at("observations").tensor;
  const Index count = shown.shape(0), steps = shown.shape(1) - 1;
  const double growth =
      std::min(most_seconds / plain.seconds, static_cast<double>(most_history_bytes) /
                                                 static_cast<double>(count * shown.row_bytes()));
  const auto rows = static_cast<Index>(growth * static_cast<double>(count * steps));
  const Index more_steps = std::max(steps, std::min(usual_steps, rows / count));
  return plain.sample.with("steps", more_steps)
      .with("environments", std::max(count, std::min(usual_count, rows / more_steps)));
}

/// All the steps of one output.
struct History {
  History(const Recording& recording, const std::string& port)
      : all(recording.snapshots[0].outputs.at(port).tensor),
        count(all.shape(0)),
        steps(all.shape(1) - 1),
        bytes(all.row_bytes() / all.shape(1)) {}

  [[nodiscard]] std::string_view at(Index i, Index step) const {
    return {formats::chars_of(all) + (i * (steps + 1) + step) * bytes,
            static_cast<std::size_t>(bytes)};
  }
  [[nodiscard]] bool is_set(Index i, Index step) const { return at(i, step)[0] != 0; }

  Tensor all;
  Index count, steps, bytes;
};

/// Fills the final observations with a mark before each step, and looks for it where an episode
/// ends.
void check_final_observations_are_written(const Examination& exam, const Sample& job) {
  Driven run(exam, job);
  const Tensor& finals = run.driver.output("final-observations");
  const std::string mark(finals.row_bytes(), '\xFD');
  for (Index step = 1; step <= count_in(job, "steps"); ++step) {
    // A flag that is set twice running may be stuck, which is another rule's to report.
    std::vector<bool> had_ended(run.count);
    for (Index i = 0; i < run.count; ++i) had_ended[i] = step > 1 && run.driver.has_ended(i);
    std::memset(finals.bytes(), mark[0], run.count * mark.size());
    run.driver.step();
    for (Index i = 0; i < run.count; ++i) {
      if (had_ended[i] || !run.driver.has_ended(i)) continue;
      expect(run.driver.row("final-observations", i) != mark, "environment ", i,
             " ends an episode in step ", step, ", and does not write its 'final-observations'");
    }
  }
}

}  // namespace

void check_steps_option(const Examination& exam) {
  constexpr Index steps = 5;
  Driven limited(exam, job_of(exam).with("steps", steps));
  Driven endless(exam, job_of(exam).with("steps", 0));
  for (Index step = 1; step <= steps; ++step) {
    const bool is_done = limited.driver.step().done;
    expect(is_done == (step == steps), "with 'steps' at ", steps, ", it is ", is_done ? "" : "not ",
           "done after step ", step);
    expect(!endless.driver.step().done, "with 'steps' at 0, it is done after step ", step);
  }
}

void check_seed(const Examination& exam) {
  const Sample& job = job_of(exam);
  const std::vector<std::size_t> digests = digests_of(exam, job, 0);
  if (digests != digests_of(exam, job.with("seed", count_in(job, "seed") ^ 1), 0)) {
    expect(std::set(digests.begin(), digests.end()).size() > 1,
           "all environments of the batch have the same episodes; seed each by its index too");
    return;
  }
  expect(std::set(digests.begin(), digests.end()).size() == 1,
         "its environments differ from each other, but another 'seed' gives the same episodes");
  throw Unsupported("no seed or index changes its episodes, so it seems to draw no random numbers");
}

void check_addresses(const Examination& exam) {
  Driven published(exam, job_of(exam));
  Driven unpublished(exam, job_of(exam));
  for (Index step = 1; step <= count_in(job_of(exam), "steps"); ++step) {
    published.driver.step();
    published.environment->publish();
    unpublished.driver.step();
    for (const char* port : environment_outputs) {
      const Tensor& first = published.driver.output(port);
      expect(published.environment->port(port).bytes() == first.bytes(), "'", port,
             "' has another address after step ", step);
    }
    // The other outputs may hold rubbish where no episode has ended.
    for (const char* port : {"observations", "rewards", "terminated", "truncated"}) {
      if (difference({published.driver.output(port)}, {unpublished.driver.output(port)}, port, 0)
              .empty())
        continue;
      if (digests_of(exam, job_of(exam), 1) != digests_of(exam, job_of(exam), 1))
        throw Unsupported("two plain runs already differ");
      throw Error(concat("after step ", step, ", '", port, "' is up to date only after publish()"));
    }
  }
}

void check_actions_are_read(const Examination& exam) {
  expect(digests_of(exam, job_of(exam), 1) != digests_of(exam, job_of(exam), 2),
         "actions that are written after start() change no observation and no reward");
}

// A constant reward that is written only at the start does no harm.
void check_rewards_are_written(const Examination& exam) {
  const Sample job = long_job_of(exam);
  Driven plain(exam, job), marked(exam, job);
  constexpr float mark = -12345;
  const std::span rewards(plain.driver.output("rewards").data<float>(), plain.count);
  const std::span marks(marked.driver.output("rewards").data<float>(), marked.count);
  std::set<float> paid;
  std::string kept;
  for (Index step = 1; step <= count_in(job, "steps") && (kept.empty() || paid.size() < 2);
       ++step) {
    std::ranges::fill(marks, mark);
    plain.driver.step();
    marked.driver.step();
    for (Index i = 0; i < plain.count; ++i) {
      if (paid.size() < 2) paid.insert(rewards[i]);
      if (kept.empty() && std::abs(marks[i] - rewards[i] - mark) < -mark / 2) {
        kept = concat("in step ", step, ", environment ", i,
                      " keeps or adds to the reward of the step before");
      }
    }
  }
  expect(kept.empty() || paid.size() < 2, kept);
}

// An episode may last one step, so a flag that is set twice running proves nothing. It is a fault
// when an environment's first episode is longer, and yet its flag stays set.
void check_flag(const Examination& exam, const std::string& flag) {
  constexpr Index least_steps_stuck = 30, least_ends = 10;
  const Recording recording = record(exam.subject.registry, long_job_of(exam), exam.plain);
  const History flags(recording, flag);
  Index ends_at_once = 0, ends = 0, ends_twice = 0;
  for (Index i = 0; i < flags.count; ++i) ends_at_once += flags.is_set(i, 1) ? 1 : 0;
  const bool are_episodes_long = 4 * ends_at_once <= flags.count;
  bool is_ever_cleared = false;
  std::string stuck;
  for (Index i = 0; i < flags.count; ++i) {
    Index set_since = 0;
    for (Index step = 1; step <= flags.steps; ++step) {
      const auto value = static_cast<std::uint8_t>(flags.at(i, step)[0]);
      expect(value <= 1, "'", flag, "' is ", +value, " in environment ", i, " in step ", step);
      if (set_since == step - 1 && set_since > 0) {
        ++ends;
        ends_twice += value;
      }
      is_ever_cleared = is_ever_cleared || (value == 0 && set_since > 0);
      set_since = value == 0 ? 0 : set_since > 0 ? set_since : step;
    }
    if (stuck.empty() && set_since > 1 && flags.steps - set_since >= least_steps_stuck) {
      stuck =
          concat("environment ", i, " sets '", flag, "' in step ", set_since,
                 ", and never clears it in the ", flags.steps - set_since, " steps that follow");
    }
  }
  expect(stuck.empty() || (is_ever_cleared && !are_episodes_long), stuck);
  expect(!are_episodes_long || ends < least_ends || ends_twice < ends, "'", flag,
         "' is still set in the step after each of ", ends, " ends of an episode");
  if (is_ever_cleared) return;
  throw Unsupported(are_episodes_long ? concat("no episode was ", flag, " early enough in ",
                                               flags.steps, " steps")
                                      : "its episodes last one step");
}

void check_new_episodes(const Examination& exam) {
  constexpr Index least_ends = 5;
  const Sample job = long_job_of(exam);
  const Recording recording = record(exam.subject.registry, job, exam.plain);
  const History shown(recording, "observations"), finals(recording, "final-observations");
  const History terminated(recording, "terminated"), truncated(recording, "truncated");
  struct Tally {
    Index count = 0, unchanged = 0;

    void add(std::string_view before, std::string_view after) {
      ++count;
      unchanged += before == after ? 1 : 0;
    }
  } steps, resets_when_terminated, resets_when_truncated, last_steps;
  for (Index i = 0; i < shown.count; ++i) {
    for (Index step = 1; step <= shown.steps; ++step) {
      if (terminated.is_set(i, step)) {
        resets_when_terminated.add(finals.at(i, step), shown.at(i, step));
      } else if (truncated.is_set(i, step)) {
        resets_when_truncated.add(finals.at(i, step), shown.at(i, step));
        last_steps.add(shown.at(i, step - 1), finals.at(i, step));
      } else {
        steps.add(shown.at(i, step - 1), shown.at(i, step));
      }
    }
  }
  if (resets_when_terminated.count + resets_when_truncated.count == 0)
    throw Unsupported(concat("no episode ended in ", shown.steps, " steps"));
  check_final_observations_are_written(exam, job);

  // Two observations that are always equal are a fault only if an ordinary step changes them.
  const auto is_stuck = [&](const Tally& tally) {
    return 2 * steps.unchanged < steps.count && tally.count >= least_ends &&
           tally.unchanged == tally.count;
  };
  expect(!is_stuck(resets_when_terminated) && !is_stuck(resets_when_truncated),
         "where an episode ends, 'observations' always equals 'final-observations': no new episode "
         "begins, or the final observation is taken from the new one");
  expect(!is_stuck(last_steps),
         "'final-observations' always holds the observation of the step before");
}

// Until its first episode ends, an environment does the same in both ways.
void check_next_step(const Examination& exam) {
  const Sample job = long_job_of(exam);
  Driven same(exam, job.with("autoreset", "same-step"));
  Driven next(exam, job.with("autoreset", "next-step"));
  Driven other(exam, job.with("autoreset", "next-step"));
  std::vector<Index> first_ends(same.count);
  for (Index step = 1; step <= count_in(job, "steps"); ++step) {
    same.driver.step();
    next.driver.step();
    other.driver.step(2);
    for (Index i = 0; i < same.count; ++i) {
      if (first_ends[i] == 0 && same.driver.has_ended(i)) {
        first_ends[i] = step;
        expect(next.driver.has_ended(i) &&
                   next.driver.row("observations", i) == same.driver.row("final-observations", i),
               "environment ", i, " does not show the last observation of its episode in step ",
               step);
      } else if (first_ends[i] > 0 && first_ends[i] == step - 1) {
        expect(!next.driver.has_ended(i) && next.driver.output("rewards").data<float>()[i] == 0,
               "environment ", i, " does not clear its reward and its flags in step ", step,
               ", which follows the end of an episode");
        expect(next.driver.row("observations", i) == other.driver.row("observations", i),
               "environment ", i, " does not ignore its action in step ", step,
               ", which follows the end of an episode");
      }
    }
  }
  if (std::ranges::max(first_ends) == 0)
    throw Unsupported(concat("no episode ended in ", count_in(job, "steps"), " steps"));
}

}  // namespace weft::conformance
