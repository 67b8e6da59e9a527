// The backend `omp`: lends OpenMP's threads.
#include <executors/cpu/lending.hpp>
#include <weft/sdk/range.hpp>

#include <omp.h>
#include <cstdlib>

namespace weft {
namespace {

class OpenMpTeam final : public Team {
 public:
  explicit OpenMpTeam(int threads) : threads_(threads) {}

  [[nodiscard]] int size() const override { return threads_; }

  void run(Index count, const std::function<void(Index)>& task) override {
#pragma omp parallel for schedule(dynamic) num_threads(threads_) if (count > 1)
    for (Index i = 0; i < count; ++i) task(i);
  }

 private:
  int threads_;
};

int thread_count(int requested, int cores) {
  const bool shares_machine = cores > 0 && std::getenv("OMP_NUM_THREADS") == nullptr;
  const int usual = shares_machine ? cores : omp_get_max_threads();
  return lesser(requested > 0 ? requested : usual, omp_get_thread_limit());
}

}  // namespace

void define_plugin(Plugin& plugin) {
  plugin.name = "omp";
  plugin.summary = "OpenMP threads, with vector instructions chosen at run time";
  plugin.aliases = {"openmp"};
  plugin.rank = 20;
  plugin.threads = thread_count;
  plugin.probe = [] {
    return std::vector{concat(processor_name(), ", ", thread_count(0, 0), " threads, ",
                              to_string(choose_simd()), " vectors")};
  };
  lend_team(plugin, [](const Context& context) {
    return LentTeam{std::make_shared<OpenMpTeam>(context.threads())};
  });
}

}  // namespace weft
