#include <ppo/operations/evaluation.hpp>

#include <weft/sdk/checkpoint.hpp>
#include <weft/sdk/ranks/collectives.hpp>

#include <ppo/trainer/hyperparameters.hpp>

namespace weft::ppo {

Evaluation::Evaluation(Context& context, EnvironmentSpec environment, Index interval,
                       Index episodes, Index seed)
    : context_(context),
      environment_(std::move(environment)),
      interval_(interval),
      episodes_(episodes),
      seed_(static_cast<Index>(seed_for(RandomStream::evaluation, seed) >> 12U)) {}

// Every rank plays all the episodes, and rank 0's score counts.
void Evaluation::score(OwnedData policy) {
  const std::vector<std::string>& own = environment_.options;
  const auto play =
      context_.create("play", {{"environment", environment_.name},
                               {"environment-options", Value::List(own.begin(), own.end())},
                               {"environment-backend", environment_.backend},
                               {"episodes", episodes_},
                               {"seed", seed_},
                               {"cut-long-episodes", true}});
  play->data("policy") = policy.data;
  play->data("video").is_wanted = false;
  const double mean =
      prefixing_errors("the evaluation: ", [&] { return play->run().metric("mean_return"); });
  last_return_ = all_gather(context_.communicator(), mean)[0];
  if (last_return_ < best_return_) return;
  best_return_ = last_return_;
  best_ = std::move(policy);
}

std::vector<Metric> Evaluation::metrics() const {
  if (interval_ == 0) return {};
  return {{.name = "evaluation_return", .value = last_return_, .is_live = true},
          {"best_evaluation_return", best_return_}};
}

void Evaluation::save_in(OwnedData& checkpoint) const {
  if (!best_.data) return;
  std::vector<float>& all = checkpoint.storage.emplace_back();
  for (const std::vector<float>& tensor : best_.storage)
    all.insert(all.end(), tensor.begin(), tensor.end());
  const Tensor whole(all.data(), {std::ssize(all)});
  const bool is_first_rank = context_.communicator().rank() == 0;
  checkpoint.data.arrays.emplace_back("best-policy",
                                      is_first_rank ? whole : whole.rows(whole.size(), 0));
  Options& attributes = checkpoint.data.attributes;
  attributes.insert(attributes.end(), {{"best-policy-metadata", best_.data.attributes},
                                       {"best-evaluation-return", best_return_},
                                       {"evaluation-return", last_return_}});
}

void Evaluation::restore(const Data& checkpoint, OwnedData model) {
  std::span<const float> all = stored_floats(checkpoint, "best-policy");
  if (all.empty()) return;
  for (std::vector<float>& tensor : model.storage) {
    if (all.size() < tensor.size()) refuse_checkpoint("best-policy");
    std::ranges::copy(all.first(tensor.size()), tensor.begin());
    all = all.subspan(tensor.size());
  }
  if (!all.empty()) refuse_checkpoint("best-policy");
  model.data.attributes = stored_item<Options>(checkpoint, "best-policy-metadata");
  best_ = std::move(model);
  best_return_ = stored_item<double>(checkpoint, "best-evaluation-return");
  last_return_ = stored_item<double>(checkpoint, "evaluation-return");
}

}  // namespace weft::ppo
