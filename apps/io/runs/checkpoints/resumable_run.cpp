#include "runs/checkpoints/resumable_run.hpp"

#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>

#include "runs/agreement.hpp"
#include "runs/checkpoints/changes.hpp"

namespace weft::io {

ResumableRun::ResumableRun(Operation& operation, const OperationInfo& info,
                           const Settings& settings, const Provenance& provenance, Session& session)
    : operation_(operation),
      info_(info),
      session_(session),
      path_(checkpoint_path(info, settings).value_or("")),
      options_(format_options(info, settings, {provenance.inputs})),
      interval_(settings.value(host_name(info, "checkpoint-seconds")).get<double>()) {
  Communicator& ranks = session.ranks();
  const bool is_there = rank_0_value(ranks, std::filesystem::exists(path_));
  if (!asks_to_resume(info, settings)) {
    if (is_there)
      session.log(LogLevel::note,
                  concat("this starts again; --resume would go on from ", formats::quote(path_)));
  } else if (is_there) {
    saved_ = Checkpoint::read(path_, info.name, ranks);
    changes_since(*saved_, info, settings, provenance.inputs, provenance.least_change, ranks);
  }
}

ResumableRun::~ResumableRun() { operation_.data(state_in_) = {}; }

Progress ResumableRun::run(const std::function<void(const Progress&)>& observe) {
  operation_.data(state_in_) = saved_ ? saved_->state : Data();
  steps_ = saved_ ? saved_->frame : 0;
  operation_.start();
  const GracePeriod to_save(GracePeriod::Length::while_computing);
  Stopwatch since_saving;
  while (true) {
    const Stopwatch stopwatch;
    const Progress progress = operation_.step();
    ++steps_;
    observe(progress);
    const auto [stops, saves] = session_.poll_ranks(since_saving.seconds() >= interval_);
    const bool is_saved = stops || (progress.done ? !has_converged() : saves);
    if (is_saved || progress.done) publish(is_saved);
    if (is_saved) {
      save();
      since_saving = {};
    }
    session_.time_limit()->allow_for(stopwatch.seconds());
    if (stops) {
      session_.log(LogLevel::note,
                   concat(formats::quote(path_), " is saved; --resume goes on from it"));
      session_.flush();
      throw Stopped();
    }
    if (progress.done) return progress;
  }
}

bool ResumableRun::has_converged() const {
  const auto* solver = dynamic_cast<const Solver*>(&operation_);
  return solver != nullptr && solver->converged();
}

void ResumableRun::publish(bool with_state) {
  operation_.data(state_out_).is_wanted = with_state;
  operation_.publish();
}

void ResumableRun::save() {
  const GracePeriod for_the_disk(GracePeriod::Length::unlimited);
  Communicator& ranks = session_.ranks();
  Checkpoint checkpoint{info_.name, steps_, options_, operation_.data(state_out_)};
  std::list<std::vector<std::byte>> storage;
  for (auto& [name, array] : checkpoint.state.arrays)
    array = gather(ranks, array, storage.emplace_back());
  if (ranks.rank() == 0) {
    if (!checkpoint.state) throw Error(concat("the operation gave no '", state_out_, '\''));
    SingleProcess alone;
    const SharedFile file = checkpoint.file(alone);
    formats::OutputFile(path_).write([&](const formats::Sink& sink) {
      for (const auto& [offset, bytes] : file.pieces) sink(bytes);
    });
  }
  barrier(ranks);
}

void ResumableRun::finish() const {
  if (session_.ranks().rank() > 0 || !has_converged()) return;
  try {
    Checkpoint::open(path_, info_.name);
  } catch (const InputError&) {
    return;  // There is none, or the file is not this operation's.
  }
  std::filesystem::remove(path_);
}

}  // namespace weft::io
