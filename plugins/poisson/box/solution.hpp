// What is done with a solution u: comparing it with another, and adding it to the target.
#pragma once

#include <poisson/box/domain.hpp>
#include <poisson/problem/result.hpp>

#include <vector>

namespace weft::poisson {

namespace kernels {

struct CopyField {
  static constexpr bool baseline_only = true;

  Field<double> from, to;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const { to(i, y, c) = from(i, y, c); }
};

struct SumRun {
  CheckerField<double> u;
  Index channels;
  double* sums;

  WEFT_KERNEL void operator()(const Islands::Run& run, Index number) const {
    for (Index c = 0; c < channels; ++c) {
      double sum = 0;
      WEFT_ROLLED_ON_GPU
      for (Index x = run.x.begin; x < run.x.end; ++x) sum += u(x, run.y, c);
      sums[number * channels + c] = sum;
    }
  }
};

struct SubtractMean {
  CheckerField<double> u;
  Index channels;
  const double* means;

  WEFT_KERNEL void operator()(const Islands::Run& run, Index /*number*/) const {
    for (Index c = 0; c < channels; ++c) {
      const double mean = means[run.island * channels + c];
      for (Index x = run.x.begin; x < run.x.end; ++x) u(x, run.y, c) -= mean;
    }
  }
};

/// The larger of |a - b| at the red and at the black pixel of column i.
struct Distance {
  CheckerField<double> a, b;

  WEFT_KERNEL double operator()(Index i, Index y, Index c) const {
    return greater(magnitude(a.reds(i, y, c) - b.reds(i, y, c)),
                   magnitude(a.blacks(i, y, c) - b.blacks(i, y, c)));
  }
};

struct WriteSolution {
  CheckerField<double> u;
  Result result;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*number*/) const {
    const Index step = result.guidance.channels / 2;
    result.write(x, y, {u(x, y, 0), u(x, y, step), u(x, y, 2 * step)});
  }
};

}  // namespace kernels

/// Copies u on the spans of this rank's rows.
template <Executor Ex>
void copy_solution(const Domain<Ex>& domain, CheckerField<double> from, CheckerField<double> to) {
  for (const Colour colour : both_colours) {
    domain.for_each(domain.spans(), kernels::CopyField{from[colour], to[colour]});
  }
}

/// A view of u, or if there are islands, a copy in which each island has a mean of zero.
class ZeroMeanSolution {
 public:
  template <Executor Ex>
  ZeroMeanSolution(const Domain<Ex>& domain, CheckerField<double> u)
      : u_(u), storage_(domain.arena(), domain.region(), domain.shape()) {
    const Islands& islands = domain.region().islands;
    if (islands.empty()) return;
    Ex& ex = domain.executor();
    const Index channels = domain.channels();
    domain.for_each_run(domain.rows(), kernels::SumRun{u, channels, storage_.run_sums.data()});
    const std::vector<double> means =
        islands.means(domain.partition().communicator(), download(ex, storage_.run_sums), channels);
    ex.upload(storage_.island_means.data(), means.data(), storage_.island_means.bytes());

    u_ = storage_.u;
    copy_solution(domain, u, u_);
    domain.for_each_run(domain.rows(),
                        kernels::SubtractMean{u_, channels, storage_.island_means.data()});
  }

  [[nodiscard]] CheckerField<double> field() const { return u_; }

 private:
  CheckerField<double> u_;
  ZeroMeanStorage storage_;
};

/// The largest difference between two solutions, in grey levels.
template <Executor Ex>
double distance(const Domain<Ex>& domain, CheckerField<double> a, CheckerField<double> b) {
  const ZeroMeanSolution first(domain, a);
  const ZeroMeanSolution second(domain, b);
  return domain.reduce(domain.spans(), Max{}, kernels::Distance{first.field(), second.field()});
}

/// Writes the result on this rank's rows.
template <Executor Ex>
void write_solution(const Domain<Ex>& domain, CheckerField<double> u, const Result& result) {
  const ZeroMeanSolution correction(domain, u);
  for_each_pixel(domain.executor(), domain.unknowns(), domain.rows(),
                 kernels::WriteSolution{correction.field(), result});
}

}  // namespace weft::poisson
