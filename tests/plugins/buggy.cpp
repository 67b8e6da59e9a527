// Operations that each have one bug for `weft check` to find.
#include <weft/sdk/arena.hpp>
#include <weft/sdk/plugin.hpp>

#include <cstdlib>
#include <thread>

namespace {

using namespace weft;

enum class Bug : std::uint8_t {
  overreads,
  scribbles,
  remembers,
  hangs,
  aborts_at_its_bound,
  ignores_strides,
  forgets_a_form,
  repeats_a_name,
  overruns,
  underruns
};

template <Bug bug>
class Buggy final : public Transform {
 public:
  struct Arguments {
    Tensor input, output;
    Data parts;
    int level = 1;

    static void describe(Schema<Arguments>& schema) {
      schema.input("input", &Arguments::input, PortKind::image, "any picture");
      schema.output("output", &Arguments::output, PortKind::array, "one byte");
      schema.output("parts", &Arguments::parts, PortKind::arrays, "it twice").form_of("output");
      schema.option("level", &Arguments::level, bug == Bug::remembers ? "" : "unused").range(0, 9);
    }
  };

  Buggy(Arguments& arguments, Context& context)
      : arguments_(arguments), arena_(host_memory(context)) {}

  std::vector<Metric> apply() override {
    auto* bytes = reinterpret_cast<std::uint8_t*>(arguments_.input.bytes());
    if (bug == Bug::overreads)
      result_ = bytes[arguments_.input.shape(0) * arguments_.input.row_bytes()];
    if (bug == Bug::scribbles) bytes[0] = 0;
    if (bug == Bug::remembers) ++result_;
    if (bug == Bug::hangs) std::this_thread::sleep_for(std::chrono::minutes(5));
    if (bug == Bug::aborts_at_its_bound && arguments_.level == 0) std::abort();
    if (bug == Bug::ignores_strides && arguments_.input.size() > 1) result_ = bytes[1];
    arena_.reserve(4096);  // So that the two buffers are neighbours.
    const Buffer<std::uint8_t> first(arena_, 10);
    const Buffer<std::uint8_t> second(arena_, 10);
    if (bug == Bug::overruns) first.data()[10] = 0;
    if (bug == Bug::underruns) second.data()[-1] = 0;
    const Tensor result(&result_, {1});
    if (!arguments_.parts.is_wanted) {
      arguments_.output = result;
    } else if (bug != Bug::forgets_a_form) {
      arguments_.parts.arrays = {{"a", result}, {bug == Bug::repeats_a_name ? "a" : "b", result}};
    }
    return {};
  }

 private:
  Arguments& arguments_;
  Arena arena_;
  std::uint8_t result_ = 0;
};

}  // namespace

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "buggy";
  plugin.stands_in_for = "abacus";
  plugin.add<Buggy<Bug::overreads>>("overreads", "Reads past its input");
  plugin.add<Buggy<Bug::scribbles>>("scribbles", "Writes to its input");
  plugin.add<Buggy<Bug::remembers>>("remembers",
                                    "Keeps state from run to run, and lacks some help");
  plugin.add<Buggy<Bug::hangs>>("hangs", "Does not return");
  plugin.add<Buggy<Bug::aborts_at_its_bound>>("aborts", "Cannot take the least level");
  plugin.add<Buggy<Bug::ignores_strides>>("assumes", "Takes its input to be dense");
  plugin.add<Buggy<Bug::forgets_a_form>>("forgets", "Does not set its second form");
  plugin.add<Buggy<Bug::repeats_a_name>>("repeats", "Gives two arrays one name");
  plugin.add<Buggy<Bug::overruns>>("overruns", "Writes past its own buffer");
  plugin.add<Buggy<Bug::underruns>>("underruns", "Writes before its own buffer");
}
