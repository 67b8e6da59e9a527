// Gymnasium's environments, in a Python child process for each thread. Nothing of Python's is
// linked, so a game that ends its process, or has another licence, stays at arm's length.
#include <weft/sdk/environment.hpp>
#include <weft/sdk/plugin.hpp>
#include <weft/sdk/random.hpp>

#include <sched.h>
#include <list>
#include <sstream>

#include "worker.hpp"

namespace weft::gym {
namespace {

/// Infinities too, which a stream does not read.
template <class Number>
std::vector<Number> numbers_in(const std::string& text) {
  std::istringstream words(text);
  std::vector<Number> numbers;
  for (std::string word; words >> word;)
    numbers.push_back(static_cast<Number>(std::strtod(word.c_str(), nullptr)));
  return numbers;
}

class Gym final : public Environment {
 public:
  struct Arguments : EnvironmentArguments {
    std::string id;

    static void describe(Schema<Arguments>& schema) {
      schema.option("id", &Arguments::id, "as gymnasium.make() takes it").required();
      EnvironmentArguments::describe(schema);
    }
  };

  Gym(Arguments& arguments, Context& context)
      : Environment(arguments, context), arguments_(arguments), context_(context) {}

 private:
  struct Share {
    Share(Interval rows, const Arguments& arguments, bool draws, Index memory)
        : own(rows),
          worker({arguments.id, concat(rows.size()), draws ? "1" : "0", concat(memory)}) {}

    Interval own;
    Worker worker;
  };

  // The children last from one start to the next, unless one has failed.
  Spaces spaces() override {
    const bool draws = arguments_.picture.is_wanted;
    if (is_sound_ && draws == draws_) return spaces_;
    shares_.clear();
    draws_ = draws;
    const auto count = lesser<Index>(context_.threads(), arguments_.environments);
    const Index memory = context_.available_memory() / count;
    for (Index i = 0; i < count; ++i)
      shares_.emplace_back(Interval{0, arguments_.environments}.part(i, count), arguments_,
                           draws && i == 0, memory);
    gather([&](Interval /*own*/, Worker& worker) {
      const auto facts = numbers_in<double>(worker.read_text());
      spaces_ = {.observation = numbers_in<Index>(worker.read_text()),
                 .has_pixels = facts.at(0) != 0,
                 .choices = static_cast<Index>(facts.at(1)),
                 .low = numbers_in<double>(worker.read_text()),
                 .high = numbers_in<double>(worker.read_text()),
                 .learns_from_sign = facts.at(2) != 0};
      fps_ = facts.at(3);
    });
    return spaces_;
  }

  [[nodiscard]] double step_seconds() const override { return 1 / fps_; }

  void reset(const Batch& batch) override {
    std::vector<std::uint32_t> seeds(batch.count);
    for (Index i = 0; i < batch.count; ++i) seeds[i] = random_bits(seed(), first() + i) >> 33U;
    scatter('r', seeds.data(), 4);
    gather(
        [&](Interval own, Worker& worker) { read_observations(worker, batch.observations, own); });
  }

  void advance(const Batch& batch) override {
    scatter('s', batch.actions, 4 * spaces_.action_size());
    gather([&](Interval own, Worker& worker) {
      worker.read(batch.rewards + own.begin, 4 * own.size());
      worker.read(batch.terminated + own.begin, own.size());
      worker.read(batch.truncated + own.begin, own.size());
      read_observations(worker, batch.observations, own);
      for (Index i = own.begin; i < own.end; ++i) {
        if (batch.terminated[i] != 0 || batch.truncated[i] != 0)
          read_observations(worker, batch.final_observations, {i, i + 1});
      }
    });
  }

  Tensor draw() override {
    Worker& worker = shares_.front().worker;
    is_sound_ = false;
    worker.request('d');
    worker.await_answer();
    const auto shape = numbers_in<Index>(worker.read_text());
    picture_.resize(shape.empty() ? 0 : shape.at(0) * shape.at(1) * shape.at(2));
    worker.read(picture_.data(), std::ssize(picture_));
    is_sound_ = true;
    return picture_.empty() ? Tensor() : Tensor(picture_.data(), shape);
  }

  /// All are asked before any is waited for, so that they work at once.
  void scatter(char request, const void* rows, Index row_bytes) {
    is_sound_ = false;
    for (auto& [own, worker] : shares_)
      worker.request(request, static_cast<const char*>(rows) + own.begin * row_bytes,
                     own.size() * row_bytes);
  }

  template <class Read>
  void gather(const Read& read) {
    is_sound_ = false;
    for (auto& [own, worker] : shares_) {
      worker.await_answer();
      read(own, worker);
    }
    is_sound_ = true;
  }

  void read_observations(Worker& worker, void* all, Interval rows) const {
    const Index bytes = spaces_.observation_bytes();
    worker.read(static_cast<char*>(all) + rows.begin * bytes, rows.size() * bytes);
  }

  Arguments& arguments_;
  Context& context_;
  std::list<Share> shares_;
  bool is_sound_ = false, draws_ = false;
  Spaces spaces_;
  double fps_ = 30;
  std::vector<std::uint8_t> picture_;
};

int process_count(int requested, int cores) {
  if (requested > 0 || cores > 0) return requested > 0 ? requested : cores;
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace
}  // namespace weft::gym

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "gym";
  plugin.summary = "Gymnasium's environments, in Python child processes";
  plugin.threads = gym::process_count;
  plugin.add<gym::Gym>("gym", "An environment: any of Gymnasium's, as gym:ID");
}
