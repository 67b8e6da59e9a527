// Gymnasium's environments, in a Python child process for each thread. Nothing of Python's is
// linked, so a game can neither end Weft's process nor bring its licence into it. If the host is
// Python itself, it runs the environments that only it knows.
#include <weft/sdk/environment.hpp>
#include <weft/sdk/plugin.hpp>
#include <weft/sdk/random.hpp>

#include <environments/python.hpp>
#include <executors/cpu/allowed_cores.hpp>

#include <charconv>
#include <sstream>

#include "worker.hpp"

namespace weft::gym {
namespace {

/// The numbers in a text. from_chars() also reads infinities, and ignores the locale.
template <class Number>
std::vector<Number> numbers_in(const std::string& text) {
  std::istringstream words(text);
  std::vector<Number> numbers;
  for (std::string word; words >> word;) {
    double number = 0;
    std::from_chars(word.data(), word.data() + word.size(), number);
    numbers.push_back(static_cast<Number>(number));
  }
  return numbers;
}

enum class PictureLayout : std::uint8_t { automatic, channels_first, channels_last };
constexpr std::array layout_names{"auto", "channels-first", "channels-last"};
constexpr std::array autoreset_names{"same-step", "next-step", "any"};

class Gym final : public Environment {
 public:
  struct Arguments : EnvironmentArguments {
    std::string id;
    std::vector<std::string> keywords;
    PictureLayout layout = PictureLayout::automatic;
    bool has_plain_spaces = false;

    static void describe(Schema<Arguments>& schema) {
      schema.option("id", &Arguments::id, "the environment's ID, as gymnasium.make() takes it")
          .required();
      schema.option("keywords", &Arguments::keywords, "more for gymnasium.make(), as KEY=VALUE");
      schema.option("picture-layout", &Arguments::layout, "the order of an observed picture's axes")
          .choices({layout_names.begin(), layout_names.end()});
      schema.option("plain-spaces", &Arguments::has_plain_spaces,
                    "flatten the pictures in a Dict or a Tuple, take any Box of actions as reals, "
                    "and ignore masks");
      EnvironmentArguments::describe(schema);
      declare_numbers(schema);
      declare_action_masks(schema);
      schema
          .option("autoreset", &Arguments::autoreset,
                  "the step that shows a new episode: the one that ends the last, the next, or "
                  "whichever a vectorised environment has")
          .choices({autoreset_names.begin(), autoreset_names.end()});
    }
  };

  Gym(Arguments& arguments, Context& context)
      : Environment(arguments, context), arguments_(arguments), context_(context) {}

 private:
  /// A server, and the rows of the batch that it steps.
  struct Shard {
    Interval rows;
    std::unique_ptr<Channel> channel;
  };

  /// An environment that the host knows runs there, unless the host can tell children how to make
  /// it.
  void open_shards() {
    const Interval all{0, arguments_.environments};
    const auto* python = context_.extension<weft_python>(WEFT_EXTENSION_PYTHON);
    std::string registration;
    if (auto host = python != nullptr ? open_in_host(*python, arguments_.id) : nullptr) {
      host->request('e', arguments_.id);
      host->await_answer();
      registration = host->read_text();
      if (registration.empty()) return shards_.push_back({all, std::move(host)});
    }
    const auto count = lesser<Index>(context_.threads(), all.size());
    const std::string program = environments::python_program(context_);
    for (Index i = 0; i < count; ++i)
      shards_.push_back({all.part(i, count), std::make_unique<Worker>(program)});
    if (registration.empty()) return;
    for (auto& [rows, channel] : shards_) channel->request('i', registration);
    for (auto& [rows, channel] : shards_) channel->await_answer();
  }

  /// A vectorised environment is stepped as one, by the first server.
  void configure_shards() {
    std::vector<std::string> words{
        concat(draws_), autoreset_names.at(static_cast<std::size_t>(arguments_.autoreset)),
        arguments_.id, concat("plain-spaces=", arguments_.has_plain_spaces),
        concat("picture-layout=", layout_names.at(static_cast<std::size_t>(arguments_.layout)))};
    words.insert(words.end(), arguments_.keywords.begin(), arguments_.keywords.end());
    std::string request;
    for (const std::string& word : words) request += word + '\0';
    for (auto& [rows, channel] : shards_) channel->request('c', request);
    bool is_vectorised = false;
    for (auto& [rows, channel] : shards_) {
      channel->await_answer();
      is_vectorised = channel->read_text() == "1";
    }
    if (!is_vectorised) return;
    shards_.resize(1);
    shards_[0].rows = {0, arguments_.environments};
  }

  // The servers are kept from one start to the next, unless a request to one has failed.
  Spaces spaces() override {
    const bool draws = arguments_.picture.is_wanted;
    if (are_workers_ready_ && draws == draws_) return spaces_;
    are_workers_ready_ = false;
    shards_.clear();
    draws_ = draws;
    open_shards();
    configure_shards();
    const Index memory = context_.available_memory() / std::ssize(shards_);
    for (auto& [rows, channel] : shards_)
      channel->request('m', concat(rows.size(), ' ', draws && rows.begin == 0, ' ', memory));
    gather([&](Interval /*rows*/, Channel& worker) { read_spaces(worker); });
    return spaces_;
  }

  void read_spaces(Channel& worker) {
    const auto header = numbers_in<double>(worker.read_text());
    const auto picture = numbers_in<Index>(worker.read_text());
    const auto choices = numbers_in<Index>(worker.read_text());
    const bool is_single = header.at(0) != 0;
    const auto numbers = static_cast<Index>(header.at(4));
    spaces_ = {.observation = picture.empty() ? std::vector{numbers} : picture,
               .has_pixels = !picture.empty(),
               .choices = is_single ? choices.at(0) : 0,
               .low = numbers_in<double>(worker.read_text()),
               .high = numbers_in<double>(worker.read_text()),
               .learns_from_sign = header.at(3) != 0,
               .numbers = picture.empty() ? 0 : numbers,
               .multi_choices = is_single ? std::vector<Index>() : choices,
               .has_action_masks = header.at(1) != 0,
               .resets_late = header.at(2) != 0,
               .time_limit = static_cast<Index>(header.at(5)),
               .has_costly_steps = true};
    fps_ = header.at(6);
  }

  [[nodiscard]] double step_seconds() const override { return 1 / fps_; }

  void reset(const Batch& batch) override {
    std::vector<std::uint32_t> seeds(batch.count);
    for (Index i = 0; i < batch.count; ++i) seeds[i] = random_bits(seed(), first() + i) >> 33U;
    scatter('r', seeds.data(), 4);
    gather([&](Interval rows, Channel& worker) { read_shown(worker, batch, rows); });
  }

  void advance(const Batch& batch) override {
    scatter('s', batch.actions, 4 * spaces_.action_size());
    gather([&](Interval rows, Channel& worker) {
      worker.read(batch.rewards + rows.begin, 4 * rows.size());
      worker.read(batch.terminated + rows.begin, rows.size());
      worker.read(batch.truncated + rows.begin, rows.size());
      read_shown(worker, batch, rows);
      for (Index i = rows.begin; i < rows.end; ++i) {
        if (batch.terminated[i] == 0 && batch.truncated[i] == 0) continue;
        read_rows(worker, batch.final_observations, {i, i + 1}, spaces_.observation_bytes());
        read_rows(worker, batch.final_numbers, {i, i + 1}, 4 * spaces_.numbers);
      }
    });
  }

  Tensor draw() override {
    Channel& worker = *shards_.front().channel;
    are_workers_ready_ = false;
    worker.request('d');
    worker.await_answer();
    const auto shape = numbers_in<Index>(worker.read_text());
    picture_.resize(shape.empty() ? 0 : shape.at(0) * shape.at(1) * shape.at(2));
    worker.read(picture_.data(), std::ssize(picture_));
    are_workers_ready_ = true;
    return picture_.empty() ? Tensor() : Tensor(picture_.data(), shape);
  }

  /// Sends every worker its rows of `data`. The workers then run at the same time.
  void scatter(char request, const void* data, Index row_bytes) {
    are_workers_ready_ = false;
    for (auto& [rows, channel] : shards_) {
      channel->request(request,
                       std::string_view(static_cast<const char*>(data) + rows.begin * row_bytes,
                                        rows.size() * row_bytes));
    }
  }

  /// Calls read(rows, worker) for each worker, once that has answered.
  template <class Read>
  void gather(const Read& read) {
    are_workers_ready_ = false;
    for (auto& [rows, channel] : shards_) {
      channel->await_answer();
      read(rows, *channel);
    }
    are_workers_ready_ = true;
  }

  void read_shown(Channel& worker, const Batch& batch, Interval rows) const {
    read_rows(worker, batch.observations, rows, spaces_.observation_bytes());
    read_rows(worker, batch.numbers, rows, 4 * spaces_.numbers);
    read_rows(worker, batch.action_masks, rows, spaces_.mask_size());
  }

  static void read_rows(Channel& worker, void* all, Interval rows, Index bytes) {
    if (bytes > 0) worker.read(static_cast<char*>(all) + rows.begin * bytes, rows.size() * bytes);
  }

  Arguments& arguments_;
  Context& context_;
  std::vector<Shard> shards_;
  bool are_workers_ready_ = false, draws_ = false;
  Spaces spaces_;
  double fps_ = 30;
  std::vector<std::uint8_t> picture_;
};

int process_count(int requested, int cores) {
  return requested > 0 ? requested : allowed_cores(cores);
}

}  // namespace
}  // namespace weft::gym

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "gym";
  plugin.summary = "Gymnasium's environments, in Python child processes";
  plugin.threads = gym::process_count;
  plugin.add<gym::Gym>("gym", "An environment: any of Gymnasium's, as gym:ID");
}
