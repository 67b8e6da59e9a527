// PPO's update against finite differences and worked examples, and a run that learns.
#include <cmath>
#include <list>
#include <numeric>

#include "check/case.hpp"
#include "ppo/checks/oracle.hpp"

namespace weft::conformance {
namespace {

using namespace test;

Array uniform_array(Random& random, const Shape& shape, double least, double most) {
  Array array(shape);
  for (double& value : array.values)
    value = static_cast<float>(std::lerp(least, most, random.real()));
  return array;
}

/// A made-up rollout. Each array has a row for each step, and in it an item for each environment.
struct Experience {
  /// With 0 choices, each action is two continuous numbers.
  Experience(Index length, Index count, const Shape& observation, Index action_choices)
      : steps(length), environments(count), choices(action_choices) {
    Random random(5);
    const Index size = steps * environments;
    Shape shape{size};
    shape.insert(shape.end(), observation.begin(), observation.end());
    const double usual =
        choices > 0 ? -std::log(choices) : -2.2;  // So that some ratios are clipped.
    arrays = {{"observations", observation.size() == 3 ? random_array(random, shape)
                                                       : uniform_array(random, shape, -2, 2)},
              {"actions", choices > 0 ? uniform_array(random, {size}, 0, choices)
                                      : uniform_array(random, {size, 2}, -1, 1)},
              {"log-probabilities", uniform_array(random, {size}, usual - 0.3, usual + 0.3)},
              {"values", uniform_array(random, {size + environments}, -1, 1)},
              {"rewards", uniform_array(random, {size}, -1, 1)},
              {"endings", Array(Shape{size})},
              {"final-values", uniform_array(random, {size}, -1, 1)}};
    for (double& action : arrays["actions"].values)
      action = choices > 0 ? std::floor(action) : action;
  }

  /// Makes each action one of several parts, and rules out some of the choices that were not taken.
  Experience& with_masked_parts(const std::vector<Index>& counts) {
    Random random(7);
    const Index size = steps * environments;
    parts = counts;
    choices = 0;
    Array& actions = arrays["actions"] = Array({size, std::ssize(parts)});
    Array& masks = arrays["masks"] =
        Array({size, std::accumulate(parts.begin(), parts.end(), Index{0})});
    auto flag = masks.values.begin();
    for (std::size_t i = 0; i < actions.values.size(); ++i) {
      const Index count = parts[i % parts.size()], taken = random.between(0, count - 1);
      actions.values[i] = static_cast<double>(taken);
      for (Index j = 0; j < count; ++j) *flag++ = j == taken || random.real() < 0.6 ? 1 : 0;
    }
    return *this;
  }

  Experience& with_numbers(Index count) {
    Random random(8);
    arrays["numbers"] = uniform_array(random, {steps * environments, count}, -2, 2);
    return *this;
  }

  /// Empty if it has none of that name.
  [[nodiscard]] Array optional(const std::string& name) const {
    return arrays.contains(name) ? arrays.at(name) : Array();
  }

  /// Runs one update with the whole rollout as its minibatch. With `is_shared`, each rank takes its
  /// share of the environments.
  [[nodiscard]] Arrays update(const Subject& subject, Options options,
                              bool is_shared = false) const {
    Placement placement = subject.placement;
    if (!is_shared) placement.communicator = std::make_shared<SingleProcess>();
    const Index own = environments / placement.communicator->ranks();
    Data input{.attributes = {
                   {"choices", choices},
                   {"low", Value::List{-1.0, -1.0}},
                   {"high", Value::List{1.0, 1.0}},
                   {"multi-choices", Value::List(parts.begin(), parts.end())},
                   {"has-action-masks", arrays.contains("masks")},
                   {"numbers", std::ssize(optional("numbers").values) / (steps * environments)}}};
    std::list<TypedArray> typed;
    for (const auto& [name, array] : arrays) {
      Array part;
      part.shape = array.shape;
      part.shape[0] = array.shape[0] / environments * own;
      const Index width = std::ssize(array.values) / array.shape[0];
      for (Index i = 0; i < std::ssize(array.values); ++i) {
        if (i / width % environments / own == placement.communicator->rank())
          part.values.push_back(array.values[i]);
      }
      const bool is_bytes = name == "endings" || name == "masks" || part.shape.size() == 4;
      input.arrays.emplace_back(
          name, typed.emplace_back(part, is_bytes ? dtype_of<std::uint8_t>() : dtype_of<float>())
                    .tensor());
    }
    options.insert(options.begin(), {{"rollout-steps", steps},
                                     {"environments", environments},
                                     {"batch-size", steps * environments},
                                     {"epochs", 1},
                                     {"precision", "float32"}});
    const auto operation = subject.registry.create("_update", options, placement);
    operation->data("input") = input;
    operation->run();
    Arrays results;
    for (const auto& [name, tensor] : operation->data("output").arrays)
      results[name] = Array(tensor);
    return results;
  }

  Index steps, environments, choices;
  std::vector<Index> parts;
  Arrays arrays;
};

Arrays tensors_under(const Arrays& results, const std::string& prefix) {
  Arrays tensors;
  for (const auto& [name, array] : results) {
    if (name.starts_with(prefix)) tensors[name.substr(prefix.size())] = array;
  }
  return tensors;
}

/// Compares the gradient with finite differences along a random direction in each tensor, which
/// tests all of the tensor's elements at once.
void check_gradient(const Subject& subject, const Experience& experience, Options options,
                    const std::vector<Index>& strides = {}) {
  options.emplace_back("entropy-weight", 0.3);
  const Arrays results = experience.update(subject, options);
  const Arrays& given = experience.arrays;
  const oracle::Minibatch batch{given.at("observations"),
                                given.at("actions"),
                                given.at("log-probabilities"),
                                results.at("advantages"),
                                results.at("targets"),
                                strides,
                                0.2,
                                0.5,
                                0.3,
                                experience.parts,
                                experience.optional("masks"),
                                experience.optional("numbers")};
  Arrays weights = tensors_under(results, "before/");
  Random random(6);
  for (const auto& [name, gradient] : tensors_under(results, "gradient/")) {
    constexpr double step = 1e-8;
    const Array direction = uniform_array(random, gradient.shape, -1, 1);
    const auto loss_after = [&, &moved = weights[name].values](double distance) {
      for (std::size_t i = 0; i < moved.size(); ++i) moved[i] += distance * direction.values[i];
      return oracle::ppo_loss(weights, batch);
    };
    const double before = loss_after(-step);
    const double slope = (loss_after(2 * step) - before) / (2 * step);
    double claimed = 0;
    double squares = 0;
    for (std::size_t i = 0; i < gradient.values.size(); ++i) {
      claimed += gradient.values[i] * direction.values[i];
      squares += gradient.values[i] * gradient.values[i];
    }
    expect(squares > 0 && std::abs(claimed - slope) < 1e-3 * std::sqrt(squares),
           "along a direction in ", name, " the gradient gives ", claimed,
           ", and finite differences ", slope);
  }
}

/// Rounding to bfloat16 changes a factor by about 0.17% of itself. With three hidden layers, about
/// eight independent roundings lie on a path to a gradient, which makes 0.5%. Twice that is
/// allowed.
void check_bfloat16(const Subject& subject) {
  const Experience experience(7, 29, {5}, 3);
  const auto gradients = [&](const char* precision) {
    // No ratio is clipped, since one at the bound could fall on either side.
    const Options options{{"hidden", "70,19,33"}, {"clip", 100}, {"precision", precision}};
    return tensors_under(experience.update(subject, options), "gradient/");
  };
  const Arrays rounded = gradients("auto");
  for (const auto& [name, exact] : gradients("float32")) {
    double errors = 0;
    double squares = 0;
    for (std::size_t i = 0; i < exact.values.size(); ++i) {
      errors += std::pow(rounded.at(name).values[i] - exact.values[i], 2);
      squares += std::pow(exact.values[i], 2);
    }
    const double error = std::sqrt(errors / squares);
    expect(error < 0.01, "the gradient of ", name, " is off by ", error, " of its length");
  }
}

/// These lie on both sides of the sizes of a CPU's vectors, blocks and tiles.
void check_awkward_sizes(const Subject& subject) {
  check_gradient(subject, {1, 2, {1}, 2}, {{"hidden", "1,1"}});
  check_gradient(subject, {1, 65, {17}, 5}, {{"hidden", "15,49,17"}});
  check_gradient(subject, {1, 67, {4}, 0}, {{"hidden", "33,2,3,16"}});
  for (const Index choices : {32, 33})
    check_gradient(subject, {1, 17, {2}, choices}, {{"hidden", 5}});
}

// With gamma = lambda = 1/2, backwards:
//   step 3 ends the rollout:  d = 4 + 8/2 - 1 = 7,   A = 7
//   step 2 is truncated:      d = 3 + 6/2 - 4 = 2,   A = 2
//   step 1 goes on:           d = 2 + 4/2 - 3 = 1,   A = 1 + 2/4
//   step 0 is terminated:     d = 1 + 0 - 2 = -1,    A = -1
void check_advantages(const Subject& subject) {
  Experience experience(4, 1, {2}, 2);
  experience.arrays["rewards"].values = {1, 2, 3, 4};
  experience.arrays["values"].values = {2, 3, 4, 1, 8};
  experience.arrays["endings"].values = {1, 0, 2, 0};
  experience.arrays["final-values"].values = {100, 100, 6, 100};
  const Arrays results =
      experience.update(subject, {{"gamma", 0.5}, {"lambda", 0.5}, {"hidden", 2}});
  expect(results.at("advantages").values == std::vector<double>{-1, 1.5, 2, 7}, "they are ",
         join(results.at("advantages").values));
  expect(results.at("targets").values == std::vector<double>{1, 4.5, 6, 8}, "the targets are ",
         join(results.at("targets").values));
}

/// Adam's first step is g / (|g| + epsilon), and SGD's is g; g is clipped first.
void check_descent(const Subject& subject) {
  for (const std::string optimizer : {"adam", "sgd"}) {
    const Arrays results = Experience(3, 4, {5}, 3)
                               .update(subject, {{"optimizer", optimizer},
                                                 {"learning-rate", 0.1},
                                                 {"max-gradient-norm", 0.01},
                                                 {"hidden", 6}});
    double squares = 0;
    for (const auto& [name, gradient] : tensors_under(results, "gradient/")) {
      for (const double g : gradient.values) squares += g * g;
    }
    for (auto [name, expected] : tensors_under(results, "before/")) {
      for (std::size_t i = 0; i < expected.values.size(); ++i) {
        const double g = results.at("gradient/" + name).values[i] * 0.01 / std::sqrt(squares);
        expected.values[i] -= 0.1 * (optimizer == "sgd" ? g : g / (std::abs(g) + 1e-5));
      }
      const double error = max_difference(expected, results.at("after/" + name));
      expect(error < 2e-6, "after a step of ", optimizer, ", ", name, " is off by ", error);
    }
  }
}

void check_ranks(const Subject& subject) {
  const Index ranks = subject.placement.communicator->ranks();
  if (ranks == 1) throw Unsupported("there is one rank");
  const Experience experience(6, 2 * ranks, {5}, 0);
  const Options options{{"epochs", 3}, {"hidden", "7,9"}};
  const Arrays shared = experience.update(subject, options, true);
  for (const auto& [name, alone] : tensors_under(experience.update(subject, options), "after/")) {
    const double error = max_difference(alone, shared.at("after/" + name));
    expect(error < 1e-5, name, " differs by ", error);
  }
}

/// Trains on CartPole, and then plays the policy.
void check_learning(const Subject& subject) {
  const auto ppo = subject.registry.create("ppo",
                                           {{"environment", "cartpole"},
                                            {"hidden", 16},
                                            {"environments", 48},
                                            {"rollout-steps", 16},
                                            {"batch-size", 384},
                                            {"learning-rate", 0.03},
                                            {"total-steps", 12'000},
                                            {"preempt", 1}},
                                           subject.placement);
  ppo->data("policy").is_wanted = true;
  const double trained = ppo->run().metric("mean_return");
  const auto play = subject.registry.create("play", {{"episodes", 4}}, subject.placement);
  play->data("policy") = ppo->data("policy");
  play->data("video").is_wanted = false;
  const double played = play->run().metric("mean_return");
  // Random play scores 22. The last 100 episodes lag far behind the policy.
  expect(trained > 35 && played > 90, "the return is ", trained, " in training, and ", played,
         " in play");
}

/// Most windows of these pictures are equal, and a CPU multiplies equal windows only once.
void check_sprites(const Subject& subject) {
  constexpr Index channels = 3, rows = 29, columns = 32, side = 14;
  Experience experience(2, 2, {channels, rows, columns}, 4);
  std::vector<double>& pixels = experience.arrays["observations"].values;
  for (Index i = 0; i < std::ssize(pixels); ++i) {
    const Index picture = i / (channels * rows * columns);
    const Index row = i / columns % rows - 4 * picture, column = i % columns - 5 * picture;
    if (std::min(row, column) < 0 || std::max(row, column) >= side) pixels[i] = 87;
  }
  check_gradient(subject, experience, {{"hidden", 8}}, {2, 2});
}

Cases list_ppo_cases() {
  using S = const Subject&;
  return {
      {"_update", "an MLP's gradient, with discrete actions",
       [](S subject) { check_gradient(subject, {5, 30, {5}, 3}, {{"hidden", "70,19"}}); }},
      {"_update", "an MLP's gradient, with continuous actions",
       [](S subject) { check_gradient(subject, {4, 21, {3}, 0}, {{"hidden", 16}}); }},
      {"_update", "an MLP's gradient, with masked actions of several parts",
       [](S subject) {
         check_gradient(subject, Experience(3, 11, {5}, 8).with_masked_parts({3, 1, 4, 2}),
                        {{"hidden", 16}});
       }},
      {"_update", "an MLP's gradient, on a picture and numbers",
       [](S subject) {
         check_gradient(subject, Experience(2, 3, {3, 3, 5}, 4).with_numbers(2), {{"hidden", 8}});
       }},
      {"_update", "the small CNN's gradient, with numbers beside the picture",
       [](S subject) {
         check_gradient(subject, Experience(2, 2, {3, 29, 33}, 0).with_numbers(3), {{"hidden", 8}},
                        {2, 2});
       }},
      {"_update", "a wide MLP's gradient",
       [](S subject) { check_gradient(subject, {2, 3, {3}, 0}, {{"hidden", "200,170"}}); }},
      {"_update", "an MLP's gradient, at awkward sizes", check_awkward_sizes},
      {"_update", "an MLP's gradient in bfloat16 is near that in float32", check_bfloat16},
      {"_update", "the small CNN's gradient",
       [](S subject) { check_gradient(subject, {2, 2, {3, 29, 32}, 4}, {{"hidden", 8}}, {2, 2}); }},
      {"_update", "a CNN's gradient, on pictures with a plain background", check_sprites},
      {"_update", "the Nature CNN's gradient",
       [](S subject) {
         check_gradient(subject, {3, 1, {4, 37, 44}, 0}, {{"network", "nature-cnn"}, {"hidden", 8}},
                        {4, 2, 1});
       }},
      {"_update", "advantages in a worked example", check_advantages},
      {"_update", "a step of Adam, and of SGD", check_descent},
      {"_update", "several ranks learn what one does from the same data", check_ranks},
      {"ppo", "a short run learns, and its policy plays", check_learning},
  };
}

const Registration ppo_cases(list_ppo_cases());

}  // namespace
}  // namespace weft::conformance
