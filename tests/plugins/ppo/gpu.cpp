// PPO on the emulator: what it asks of a GPU, its fused kernels, and NVIDIA's libraries.
#include <weft/registry.hpp>

#include <cstring>

#include "check/support/thread_ranks.hpp"
#include "emulator/cuda_runtime.hpp"
#include "support/emulated_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const Registry& with_emulator() {
  static const Registry backends({paths::emulated, paths::plugins, paths::test_plugins + "/drift",
                                  paths::test_plugins + "/libbackend_environments.so"});
  return backends;
}

std::unique_ptr<Operation> create_on(const std::string& backend, const std::string& name,
                                     const Options& options) {
  return with_emulator().create(name, options, {.backend = backend});
}

Options with(Options options, const Options& more) {
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

struct Run {
  explicit Run(const Options& options, const std::string& backend = "emulated")
      : ppo(create_on(backend, "ppo", options)) {
    for (const char* port : {"policy", "checkpoint"}) ppo->data(port).is_wanted = true;
    progress = ppo->run();
    const Tensor stored = ppo->data("checkpoint").array("parameters");
    parameters.assign(stored.data<float>(), stored.data<float>() + stored.size());
  }

  [[nodiscard]] float distance_to(const Run& other) const {
    float largest = 0;
    for (std::size_t i = 0; i < parameters.size(); ++i)
      largest = std::max(largest, std::abs(parameters[i] - other.parameters.at(i)));
    return largest;
  }
  [[nodiscard]] std::string fallbacks() const { return join(ppo->device_usage().fallbacks, "\n"); }

  std::unique_ptr<Operation> ppo;
  Progress progress;
  std::vector<float> parameters;
};

struct Costs {
  double kernels, launches, waits;
};

/// A run that has been started as if it had taken many steps. Unlike a new one, it reports seldom.
std::unique_ptr<Operation> started_late(const Options& options) {
  const auto first = create_on("emulated", "ppo", options);
  first->data("checkpoint").is_wanted = true;
  first->start();
  first->step();
  first->publish();
  auto late = create_on("emulated", "ppo", with(options, {{"total-steps", Index{1} << 41}}));
  late->data("resume-from") = first->data("checkpoint");
  for (auto& [key, value] : late->data("resume-from").attributes) {
    if (key == "steps") value = Index{1} << 40;
  }
  late->start();
  late->data("resume-from") = {};
  return late;
}

/// What the second iteration costs, without a report's 3 kernels and 1 wait.
Costs iteration_costs(const Options& options) {
  const auto late = started_late(options);
  late->step();
  const DeviceUsage before = late->device_usage();
  // A run also reports once a second, as it may on a slow machine.
  const double reports = late->step().frame ? 1 : 0;
  const auto added = [&](const char* name) {
    return late->device_usage().metric(name) - before.metric(name);
  };
  return {added("kernels") - 3 * reports, added("launches") - 3 * reports,
          added("waits") - reports};
}

// SGD, since Adam turns a difference in the rounding of a tiny gradient into a whole step.
const Options few_updates{{"optimizer", "sgd"}, {"learning-rate", 0.1}, {"environments", 37},
                          {"rollout-steps", 6}, {"batch-size", 150},    {"epochs", 2},
                          {"total-steps", 600}, {"hidden", "20,9"},     {"precision", "float32"}};
const Options pixels{{"environment", "pong"}, {"observation", "pixels"}, {"screen-size", 42},
                     {"optimizer", "sgd"},    {"learning-rate", 0.1},    {"environments", 2},
                     {"rollout-steps", 2},    {"total-steps", 4},        {"hidden", 8}};

}  // namespace

TEST_SUITE_BEGIN("emulated");

TEST_CASE("an iteration on Pong's state takes at most 60 kernels, 10 launches and 1 wait") {
  const Options thousands{
      {"environments", 2048}, {"rollout-steps", 2}, {"batch-size", 1024}, {"hidden", 4}};
  for (const Options& options : {Options{}, thousands}) {
    const Costs costs = iteration_costs(with(options, {{"environment", "pong"}}));
    CHECK(costs.kernels <= 60);
    CHECK(costs.launches <= 10);
    CHECK(costs.waits == 1);
  }
}

TEST_CASE("a report adds 3 kernels and 1 wait") {
  const Options options = with(few_updates, {{"environment", "pong"}});
  const auto ppo = create_on("emulated", "ppo", options);
  ppo->start();
  ppo->step();
  const DeviceUsage before = ppo->device_usage();
  REQUIRE(ppo->step().frame);
  CHECK(ppo->device_usage().metric("kernels") - before.metric("kernels") ==
        iteration_costs(options).kernels + 3);
  CHECK(ppo->device_usage().metric("waits") - before.metric("waits") == 2);
}

TEST_CASE("what cannot be fused still waits once in an iteration, and in a step on the host") {
  const Options small{{"environments", 2}, {"rollout-steps", 3}, {"batch-size", 2}};
  for (const Options& options :
       {Options{{"environment", "cartpole"}, {"hidden", "3,3,3,3"}},
        Options{{"environment", "drift"}, {"environment-options", "fused=false"}, {"hidden", 3}},
        Options{{"environment", "pong"},
                {"observation", "pixels"},
                {"screen-size", 42},
                {"hidden", 3}}})
    CHECK(iteration_costs(with(small, options)).waits == 1);
  CHECK(iteration_costs(with(small, {{"environment", "rooms"}, {"hidden", 3}})).waits == 3 + 1);
}

TEST_CASE("a fused rollout is to the bit what its steps give one by one") {
  const auto compare = [](const char* environment, const Options& unfused) {
    const Options options = with(few_updates, {{"environment", environment}});
    const Run fused(options);
    const Run stepped(with(options, unfused));
    CHECK((fused.parameters == stepped.parameters));
    CHECK(fused.progress.metric("episodes") == stepped.progress.metric("episodes"));
    CHECK(fused.ppo->device_usage().metric("kernels") <
          stepped.ppo->device_usage().metric("kernels"));
  };
  compare("pong", {{"environment-backend", "serial"}});
  compare("cartpole", {{"environment-backend", "serial"}});
  compare("drift", {{"environment-options", "fused=false"}});
}

TEST_CASE("a GPU's fused passes learn what a CPU does, with truncations too") {
  for (const char* environment : {"cartpole", "pong", "rooms"}) {
    const Options options = with(few_updates, {{"environment", environment}});
    const Run fused(options);
    const Run on_cpu(options, "omp");
    CHECK(fused.distance_to(on_cpu) < 1e-4);
    for (const char* name : {"value_loss", "entropy", "explained_variance"})
      CHECK(fused.progress.metric(name) == doctest::Approx(on_cpu.progress.metric(name)));
    CHECK(fused.fallbacks() == "");
  }
}

TEST_CASE("ranks on GPUs learn what ranks on CPUs do, whether or not they may be preempted") {
  const auto value_loss = [](const char* backend, const Options& more) {
    double loss = 0;
    on_ranks(2, [&](const std::shared_ptr<Communicator>& ranks) {
      Placement placement{.backend = backend};
      placement.communicator = ranks;
      const Options options = with(few_updates, with({{"environment", "cartpole"}}, more));
      const Progress end = with_emulator().create("ppo", options, placement)->run();
      if (ranks->rank() == 0) loss = end.metric("value_loss");
    });
    return loss;
  };
  // A rollout of one step cannot be cut short, so its results repeat.
  const Options stepped{
      {"preempt", 0.5}, {"rollout-steps", 1}, {"batch-size", 20}, {"total-steps", 74}};
  for (const Options& more : {Options{}, stepped})
    CHECK(value_loss("emulated", more) == doctest::Approx(value_loss("serial", more)));
}

TEST_CASE("no policy and no checkpoint holds a NaN, though an update does not wait") {
  const Options options{{"environment", "drift"},
                        {"learning-rate", 1e38},
                        {"environments", 2},
                        {"rollout-steps", 2},
                        {"hidden", 3}};
  for (const std::string port : {"policy", "checkpoint", ""}) {
    const auto ppo = started_late(options);
    for (const char* name : {"policy", "checkpoint"}) ppo->data(name).is_wanted = name == port;
    const std::string message = message_of<Error>([&] {
      ppo->step();
      port.empty() ? void(ppo->step()) : ppo->publish();
    });
    CHECK(message == Containing{"the loss is NaN"});
  }
}

TEST_CASE("play waits once in a step") {
  const Run trained(with(few_updates, {{"environment", "drift"}}));
  const auto play = create_on("emulated", "play", {});
  play->data("policy") = trained.ppo->data("policy");
  play->data("video").is_wanted = false;
  play->start();
  const double before = play->device_usage().metric("waits");
  play->step();
  CHECK(play->device_usage().metric("waits") == before + 1);
}

TEST_CASE("cuBLAS and cuDNN round to TF32 only when asked, and each fall-back is named") {
  const Run on_cpu(pixels, "serial");
  const Run usual(pixels);
  CHECK(usual.fallbacks() == "");
  CHECK(usual.distance_to(on_cpu) < 4e-7);

  struct Obstacle {
    const char *variable, *value, *cublas, *cudnn;
  };
  for (const auto& [variable, value, cublas, cudnn] :
       {Obstacle{"WEFT_NO_CUBLAS", "1", "cuBLAS is turned off by WEFT_NO_CUBLAS", nullptr},
        {"WEFT_NO_CUDNN", "1", nullptr, "cuDNN is turned off by WEFT_NO_CUDNN"},
        {"WEFT_EMULATED_LIBRARIES", "missing", "cuBLAS was not found", "cuDNN was not found"},
        {"WEFT_EMULATED_LIBRARIES", "broken", "cuBLAS did not start", "cuDNN did not start"},
        {"WEFT_EMULATED_LIBRARIES", "refusing", "cuBLAS refuses",
         "cuDNN refuses windows of 6x6x4"}}) {
    const ScopedVariable set(variable, value);
    const Run run(pixels);
    CHECK(run.distance_to(on_cpu) < 4e-7);
    for (const auto& [library, text] : {std::pair{"cuBLAS", cublas}, {"cuDNN", cudnn}}) {
      if (text != nullptr) CHECK(run.fallbacks() == Containing{text});
      if (text == nullptr) CHECK(run.fallbacks().find(library) == std::string::npos);
    }
    if (cublas != nullptr && cudnn != nullptr) continue;
    const float rounding = Run(with(pixels, {{"tf32", true}})).distance_to(on_cpu);
    CHECK(rounding > 2e-6);
    CHECK(rounding < 1e-2);
  }
}

TEST_CASE_FIXTURE(EmulatedFixture, "without the libraries, the gradients agree with the oracle") {
  const Outcome outcome =
      emulate("check ppo -b emulated --only CNN", {"WEFT_NO_CUBLAS=1", "WEFT_NO_CUDNN=1"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == Containing{"4 passed"});
}

TEST_CASE("the memory that ppo reserves on a GPU covers unfolded windows and workspaces") {
  const auto free_bytes = [] {
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    return static_cast<double>(free);
  };
  const Options deep{{"environment", "cartpole"}, {"hidden", "3,3,3,3"}, {"total-steps", 128}};
  const Options windows = with(
      pixels, {{"environments", 16}, {"rollout-steps", 1}, {"total-steps", 16}, {"epochs", 1}});
  const auto used_share = [&](const Options& options) {
    const auto ppo = create_on("emulated", "ppo", options);
    const double at_first = free_bytes();
    ppo->start();
    const double reserved = at_first - free_bytes();
    Progress progress;
    while (!progress.done) progress = ppo->step();
    CHECK(at_first - free_bytes() == reserved);
    return progress.metric("memory") / reserved;
  };
  // The rest is the environments' own, and what cuDNN does not need of the room for the windows.
  CHECK(used_share(with(few_updates, {{"environment", "drift"}})) > 0.9);
  CHECK(used_share(deep) > 0.9);
  CHECK(used_share(windows) > 0.7);
  const ScopedVariable unfolding("WEFT_NO_CUDNN", "1");
  CHECK(used_share(windows) > 0.9);
}

TEST_CASE("auto takes a GPU for long training, and for long play of a large network") {
  const auto backend_for = [](const char* operation, const Options& options,
                              const Data& policy = {}) {
    std::map<std::string, Data> inputs;
    if (policy) inputs["policy"] = policy;
    const Work work = with_emulator().estimate(operation, options, inputs);
    return with_emulator().place(operation, {.threads = 2, .work = work}).backend;
  };
  const Options brief{{"environment", "pong"}, {"total-steps", 100'000}};
  CHECK(backend_for("ppo", {{"environment", "pong"}}) == "emulated");
  CHECK(backend_for("ppo", brief) == "omp");
  CHECK(backend_for("ppo", with(brief, {{"observation", "pixels"}})) == "emulated");
  CHECK(backend_for("ppo", with(brief, {{"hidden", "512,512"}})) == "emulated");

  const Run mlp({{"environment", "pong"}, {"total-steps", 1}}, "serial");
  const Run cnn(pixels, "serial");
  CHECK(backend_for("play", {{"episodes", 1'000'000}}, mlp.ppo->data("policy")) == "omp");
  CHECK(backend_for("play", {}, cnn.ppo->data("policy")) == "omp");
  CHECK(backend_for("play", {{"episodes", 1000}}, cnn.ppo->data("policy")) == "emulated");
}

TEST_CASE("of large observations, only the final ones of ended episodes are downloaded") {
  constexpr Index count = 40, bytes = Index{4} * 84 * 84;
  const Options options{{"observation", "pixels"}, {"environments", count}, {"steps", 0}};
  const auto gpu = create_on("emulated", "pong", options);
  const auto cpu = create_on("serial", "pong", options);
  for (Operation* games : {gpu.get(), cpu.get()}) {
    games->start();
    games->publish();
  }
  const std::uint8_t* flags = cpu->port("terminated").data<std::uint8_t>();
  Index steps = 0;
  for (; std::count(flags, flags + count, 1) == 0; ++steps) {
    gpu->step();
    cpu->step();
  }
  const Index start = bytes * (std::find(flags, flags + count, 1) - flags);
  CHECK(std::memcmp(gpu->port("final-observations").bytes() + start,
                    cpu->port("final-observations").bytes() + start, bytes) == 0);
  CHECK(gpu->device_usage().metric("bytes_to_host") <
        1.1 * static_cast<double>(steps * count * bytes));
}
