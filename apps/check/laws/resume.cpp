// The law that a run which is stopped and resumed gives what an unbroken run gives.
#include "check/laws/laws.hpp"
#include "runs/options/declarations.hpp"

namespace weft::conformance {
namespace {

/// A point at which a host may save a checkpoint.
struct Stop {
  Index at;     // As in Conditions.
  Index steps;  // That an unbroken run takes to reach it.
  bool is_end;
};

/// All of a short job. Of a longer one, the first two, the last two, and some at even distances. A
/// host also saves a bake that has ended.
std::vector<Stop> stops_in(const Recording& unbroken, bool bakes) {
  std::vector<Stop> all;
  for (Index steps = 1; !bakes && steps < unbroken.steps(); ++steps)
    all.push_back({steps, steps, false});
  for (const Snapshot& snapshot : unbroken.snapshots) {
    const bool is_end = snapshot.steps == unbroken.steps();
    if (snapshot.frame && (!is_end || unbroken.is_done))
      all.push_back({*snapshot.frame, snapshot.steps, is_end});
  }
  std::vector<Stop> chosen;
  const std::size_t distance = all.size() / 16 + 1;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i < 2 || i % distance == 0 || i + 2 >= all.size()) chosen.push_back(all[i]);
  }
  return chosen;
}

/// The snapshots that follow a stop. A resumed bake may give the frame of its checkpoint again.
std::span<const Snapshot> snapshots_after(const Recording& recording, const Stop& stop) {
  std::span<const Snapshot> rest = recording.snapshots;
  while (!rest.empty() && rest[0].frame && rest[0].frame <= stop.at) rest = rest.subspan(1);
  // A bake that has ended only has to say so.
  return stop.is_end && rest.size() == 1 && !rest[0].frame ? rest.first(0) : rest;
}

/// Half and twice the value of a numeric option, where those are other values within its range.
std::vector<Value> other_values_of(const OptionInfo& option, const Sample& sample) {
  Value own = option.default_value;
  for (const auto& [name, value] : sample.options) {
    if (name == option.name) own = value;
  }
  std::vector<Value> values;
  const auto add = [&]<class T>(const T* number) {
    if (number == nullptr) return;
    for (const T other : {*number / 2, *number * 2}) {
      const auto real = static_cast<double>(other);
      if (other != *number && real >= option.minimum && real <= option.maximum)
        values.emplace_back(other);
    }
  };
  add(own.get_if<Index>());
  add(own.get_if<double>());
  return values;
}

class Resumption {
 public:
  Resumption(const Examination& exam, const Baseline& baseline)
      : exam_(exam), baseline_(baseline), unbroken_(baseline.recording) {}

  /// Each run resumes from a checkpoint of the run before it, and goes on to the end.
  void check_chain(const std::vector<Stop>& stops) const {
    Recording last = save(stops[0], exam_.plain, "when it is asked for a checkpoint");
    for (std::size_t i = 0; i < stops.size() && last.checkpoint; ++i) {
      const formats::OwnedData checkpoint = *last.checkpoint;
      Conditions conditions = exam_.plain;
      if (i + 1 < stops.size()) conditions.saves_at = stops[i + 1].at;
      last = resume(checkpoint, stops[i], conditions, "");
      if (!stops[i].is_end && (i + 1 == stops.size() || stops[i + 1].is_end))
        check_state_is_used(checkpoint, stops[i], last);
    }
  }

  /// Saves on three ranks, and resumes on three and on fewer.
  void check_on_ranks(const Stop& stop) const {
    const Allowance allowance = exam_.allowance_for(WEFT_LAW_RANKS);
    if (!allowance.exemption.empty()) return;
    Conditions conditions = exam_.plain;
    conditions.thread_ranks = 3;
    try {
      exam_.expect_same(baseline_, conditions, "on 3 ranks", allowance.tolerance);
    } catch (const Error&) {
      return;  // That is for the law of the ranks to report.
    }
    const Recording saved =
        save(stop, conditions, "when it is asked for a checkpoint on 3 ranks", allowance.tolerance);
    for (; saved.checkpoint && conditions.thread_ranks > 0; --conditions.thread_ranks) {
      (void)resume(*saved.checkpoint, stop, conditions,
                   concat(", from 3 ranks to ", conditions.thread_ranks), allowance.tolerance);
    }
  }

  /// Resumes from the last stop that the job shares with one that has another value of the option.
  void check_change(const std::string& option, const Value& value,
                    const std::vector<Stop>& stops) const {
    const Baseline other{baseline_.sample.with(option, value), unbroken_};
    const std::string where = concat(" of a job with '", option, "' at ", to_string(value));
    Conditions conditions = exam_.plain;
    conditions.most_steps = unbroken_.steps();
    std::optional<Stop> last;
    Recording saved;
    try {
      const Recording whole = exam_.run(other, conditions, "in a plain run" + where);
      for (const Stop& stop : stops_in(whole, exam_.info.bakes())) {
        if (stop.at < stops.back().at) last = Stop{stop.at, stop.steps, false};
      }
      if (!last) return;
      conditions.saves_at = last->at;
      saved = exam_.run(other, conditions, "in a run that saves" + where);
    } catch (const Error&) {
      return;  // The operation need not take that value.
    }
    if (!saved.checkpoint) return;
    (void)resume(*saved.checkpoint, *last, exam_.plain, where + ", which is free to change");
  }

 private:
  [[nodiscard]] std::string resumed_after(const Stop& stop) const {
    return concat("resumed after ", exam_.info.bakes() ? "frame " : "step ", stop.at,
                  stop.is_end ? ", which is the last" : "");
  }

  [[nodiscard]] Recording save(const Stop& stop, Conditions conditions, const std::string& how,
                               double tolerance = 0) const {
    conditions.saves_at = stop.at;
    Recording saved = exam_.run(baseline_, conditions, how);
    exam_.compare(baseline_, unbroken_.snapshots, saved.snapshots, how, tolerance);
    return saved;
  }

  [[nodiscard]] Recording resume(const Data& checkpoint, const Stop& stop, Conditions conditions,
                                 const std::string& where, double tolerance = 0) const {
    const std::string how = resumed_after(stop) + where;
    conditions.resume_from = &checkpoint;
    conditions.resumes_at = stop.at;
    Recording resumed = exam_.run(baseline_, conditions, how);
    const Index first_frame = resumed.snapshots[0].frame.value_or(stop.at);
    expect(first_frame >= stop.at, baseline_.sample.label, how, ": it starts over at frame ",
           first_frame);
    exam_.compare(baseline_, snapshots_after(unbroken_, stop), snapshots_after(resumed, stop), how,
                  tolerance);
    // A resumed run may take one step to restore its state.
    expect(stop.steps < 2 || resumed.steps() < unbroken_.steps(), baseline_.sample.label, how,
           ": it starts over, and takes ", resumed.steps(), " steps where ",
           unbroken_.steps() - stop.steps, " are left");
    return resumed;
  }

  /// An operation that computes its state again, and does not read it, overlooks a change to it.
  void check_state_is_used(const Data& checkpoint, const Stop& stop,
                           const Recording& honest) const {
    const formats::OwnedData changed = scaled_copy(checkpoint, false);
    if (difference(checkpoint, changed, "checkpoint", 0).empty()) return;
    Conditions conditions = exam_.plain;
    conditions.resume_from = &changed;
    conditions.resumes_at = stop.at;
    conditions.most_steps = honest.steps() + 1;
    const std::string how = resumed_after(stop) + ", with other numbers in the checkpoint";
    Recording resumed;
    try {
      resumed = exam_.run(baseline_, conditions, how);
    } catch (const Error&) {
      return;  // It has noticed the change.
    }
    const Tolerance none{.varying_metrics = exam_.tolerance_for(baseline_, 0).varying_metrics};
    expect(resumed.steps() != honest.steps() ||
               !difference(honest.snapshots, resumed.snapshots, none).empty(),
           baseline_.sample.label, how, ": nothing changes, so it ignores its state");
  }

  const Examination& exam_;
  const Baseline& baseline_;
  const Recording& unbroken_;
};

}  // namespace

void check_resume(const Examination& exam) {
  if (io::checkpoint_output(exam.info).empty()) throw Unsupported("it has no checkpoint");
  expect(!io::checkpoint_input(exam.info).empty(), "it has no input for its checkpoint");
  for (const Baseline& baseline : exam.baselines) {
    const std::vector<Stop> stops = stops_in(baseline.recording, exam.info.bakes());
    if (stops.empty()) continue;
    const Resumption resumption(exam, baseline);
    resumption.check_chain(stops);
    resumption.check_on_ranks(stops[(stops.size() - 1) / 2]);
  }
  const Baseline& job = exam.baselines[0];
  const std::vector<Stop> stops = stops_in(job.recording, exam.info.bakes());
  if (stops.size() < 2)
    throw Unsupported("the job is too short to tell a resume from a new start; make it longer");
  for (const OptionInfo& option : exam.info.options) {
    if (option.change != Change::free) continue;
    for (const Value& value : other_values_of(option, job.sample))
      Resumption(exam, job).check_change(option.name, value, stops);
  }
  const Index all = stops.back().at - stops.front().at + 1;
  exam.subject.remark(std::ssize(stops) < all ? concat(stops.size(), " of ", all, " stops")
                                              : concat("all ", all, " stops"));
}

}  // namespace weft::conformance
