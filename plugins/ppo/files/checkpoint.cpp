#include <ppo/files/checkpoint.hpp>

#include <weft/sdk/checkpoint.hpp>

namespace weft::ppo {
namespace {

constexpr int state_version = 2;

/// Throws InputError if the checkpoint is from a later Weft.
bool is_version_1(const Data& checkpoint) {
  if (stored_item<Index>(checkpoint, state_version_key) == 1) return true;
  check_state_version(checkpoint, state_version);
  return false;
}

template <class Reals>
Value::List list_of(const Reals& reals) {
  return {reals.begin(), reals.end()};
}

std::vector<double> stored_reals(const Data& checkpoint, const char* name) {
  std::vector<double> reals;
  for (const Value& item : stored_item<Value::List>(checkpoint, name)) {
    if (item.type() != ValueType::real) refuse_checkpoint(name);
    reals.push_back(item.get<double>());
  }
  return reals;
}

Index stored_count(const Data& checkpoint, const char* name) {
  const Index count = stored_item<Index>(checkpoint, name);
  if (count < 0 || count > Index{1} << 60) refuse_checkpoint(name);
  return count;
}

/// These arrays are stored as they lie in memory, so the checkpoint fixes their order.
/// If Architecture or a kernel ever needs another order, convert to and from this one here.
///
///   - The layers come from the first to the last. An MLP has the policy's and then the value's. A
///     CNN has one sequence, and the last output of its last layer is the value.
///   - A layer has its weights and then its biases. Weights are in the order [output channel][row]
///     [column][input channel]. That holds too for a dense layer that takes an image. The
///     weights of the numbers beside a picture follow those.
///   - For continuous actions, log_std follows the last layer.
///   - Each of these blocks begins at a multiple of 16 floats, and the whole array is padded to a
///     multiple of 256. The padding holds zeros.
///
/// Adam's moments have the same order. tests/plugins/ppo/stored_files.cpp pins all of this.
auto stored_arrays(const Agent& agent, const OptimizerState& optimizer) {
  return std::array{std::pair{"parameters", &agent.parameters()},
                    std::pair{"adam-means", &optimizer.means},
                    std::pair{"adam-squares", &optimizer.squares}};
}

/// Version 1 did not scale actions, divided pixels by 255, and added small terms to each variance.
/// With those terms in the moments, the weights get the inputs that they were trained on.
void migrate_from_version_1(Normalizer& normalizer) {
  normalizer.scales_actions = false;
  std::ranges::fill(normalizer.brightest_pixels, 255);
  for (Moments& of : normalizer.moments) {
    if (of.count == 0) continue;
    const bool is_feature = &of != &normalizer.moments.back();
    of.squares += of.count * (1e-4 + (is_feature ? 1e-6 * of.mean() * of.mean() : 0));
  }
}

}  // namespace

Options identity_of(const EnvironmentSpec& environment, const Spaces& spaces,
                    const Hyperparameters& hyperparameters, bool normalizes) {
  return {{"environment", environment.name},
          {"observations", join(spaces.observation, "x") +
                               (spaces.numbers > 0 ? concat(" + ", spaces.numbers) : "")},
          {"actions", spaces.is_discrete() ? join(spaces.part_choices(), ",")
                                           : concat(spaces.action_size(), " continuous")},
          {"normalize", normalizes ? "true" : "false"},
          {"network", network_names.at(static_cast<std::size_t>(hyperparameters.network))},
          {"hidden", join(hyperparameters.hidden, ",")},
          {"optimizer", hyperparameters.optimizer == Optimizer::adam ? "adam" : "sgd"}};
}

OwnedData to_checkpoint(const Options& identity, const EnvironmentSpec& environment,
                        const History& history, const Agent& agent, const OptimizerState& optimizer,
                        int rank) {
  Value::List moments;
  for (const auto& [count, sum, squares] : history.normalizer.moments)
    moments.insert(moments.end(), {count, sum, squares});
  OwnedData state;
  state.data.attributes = {{state_version_key, state_version},
                           {"identity", identity},
                           {"steps", history.steps},
                           {"updates", history.updates},
                           {"episodes", history.episodes},
                           {"reports", history.reports},
                           {"returns", list_of(history.returns)},
                           {"curve-steps", list_of(history.curve_steps)},
                           {"curve-returns", list_of(history.curve_returns)},
                           {"moments", moments},
                           {"brightest-pixels", list_of(history.normalizer.brightest_pixels)},
                           {"planned-steps", history.planned_steps},
                           {"scales-actions", history.normalizer.scales_actions},
                           {"plain-spaces", environment.has_plain_spaces},
                           {"optimizer-steps", optimizer.steps}};
  std::vector<Transfer> downloads;
  for (const auto& [name, buffer] : stored_arrays(agent, optimizer)) {
    const Index size = buffer->size();
    if (size == 0) continue;
    std::vector<float>& values = state.storage.emplace_back(size);
    downloads.push_back(download_into(values, buffer->data()));
    const Tensor whole(values.data(), {size});
    state.data.arrays.emplace_back(name, rank == 0 ? whole : whole.rows(size, 0));
  }
  agent.kernels().download_all(downloads);
  return state;
}

Index checkpoint_bytes(const Agent& agent, const OptimizerState& optimizer) {
  Index bytes = 0;
  for (const auto& [name, buffer] : stored_arrays(agent, optimizer)) bytes += buffer->bytes();
  return bytes;
}

bool has_plain_spaces(const Data& checkpoint) {
  return is_version_1(checkpoint) || stored_item<bool>(checkpoint, "plain-spaces");
}

std::optional<Index> planned_steps_in(const Data& checkpoint) {
  if (!checkpoint || is_version_1(checkpoint)) return std::nullopt;
  return stored_count(checkpoint, "planned-steps");
}

History history_in(const Data& checkpoint, const Options& identity, const Spaces& spaces) {
  const bool needs_migration = is_version_1(checkpoint);
  for (const auto& [what, now] : identity) {
    const auto* then = find_item<std::string>(stored_item<Options>(checkpoint, "identity"), what);
    if (then == nullptr) refuse_checkpoint("identity");
    if (now == Value(*then)) continue;
    const bool is_option = what != "observations" && what != "actions";
    throw InputError(
        concat("the checkpoint is from another run: ", is_option ? "--" : "the shape of the ", what,
               " was ", *then, " and is now ", now.get<std::string>(),
               "; change it back, or run again without --resume"));
  }
  History history(spaces);
  history.steps = stored_count(checkpoint, "steps");
  history.updates = stored_count(checkpoint, "updates");
  history.episodes = stored_count(checkpoint, "episodes");
  history.reports = stored_count(checkpoint, "reports");
  const std::vector<double> returns = stored_reals(checkpoint, "returns");
  if (returns.size() > History::window) refuse_checkpoint("returns");
  history.returns.assign(returns.begin(), returns.end());
  history.curve_steps = stored_reals(checkpoint, "curve-steps");
  history.curve_returns = stored_reals(checkpoint, "curve-returns");
  if (history.curve_steps.size() != history.curve_returns.size())
    refuse_checkpoint("curve-returns");
  const std::vector<double> moments = stored_reals(checkpoint, "moments");
  std::vector<Moments>& seen = history.normalizer.moments;
  if (moments.size() != 3 * seen.size()) refuse_checkpoint("moments");
  for (std::size_t i = 0; i < seen.size(); ++i)
    seen[i] = {moments[3 * i], moments[3 * i + 1], moments[3 * i + 2]};
  if (needs_migration) {
    migrate_from_version_1(history.normalizer);
  } else {
    const std::vector<double> brightest = stored_reals(checkpoint, "brightest-pixels");
    if (brightest.size() != history.normalizer.brightest_pixels.size())
      refuse_checkpoint("brightest-pixels");
    history.normalizer.brightest_pixels = brightest;
    history.normalizer.scales_actions = stored_item<bool>(checkpoint, "scales-actions");
  }
  return history;
}

void restore(const Data& checkpoint, Agent& agent, OptimizerState& optimizer) {
  optimizer.steps = stored_count(checkpoint, "optimizer-steps");
  for (const auto& [name, buffer] : stored_arrays(agent, optimizer)) {
    const std::span<const float> values = stored_floats(checkpoint, name);
    if (std::ssize(values) != buffer->size()) refuse_checkpoint(name);
    agent.kernels().upload(buffer->data(), values.data(), buffer->bytes());
  }
}

}  // namespace weft::ppo
