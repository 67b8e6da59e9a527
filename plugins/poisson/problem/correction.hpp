// From a solution u to the picture T + u.
#pragma once

#include <weft/sdk/ranks/collectives.hpp>

#include <poisson/problem/domain.hpp>

#include <type_traits>
#include <vector>

namespace weft::poisson {

namespace kernels {

struct CopyField {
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

/// The larger distance at the two pixels of column i.
struct Distance {
  CheckerField<double> a, b;

  WEFT_KERNEL double operator()(Index i, Index y, Index c) const {
    return greater(magnitude(a.reds(i, y, c) - b.reds(i, y, c)),
                   magnitude(a.blacks(i, y, c) - b.blacks(i, y, c)));
  }
};

/// T += u at the pixels of one colour. Integers are rounded and clamped; floats are neither.
template <class T>
struct Compose {
  Colour colour;
  Field<double> u;
  double level;
  Index width;
  Pixels<T> picture;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    const Index x = 2 * i + parity(colour, y);
    if (x >= width) return;
    T& pixel = picture(x, y, c);
    const double change = u(i, y, c);
    if constexpr (std::is_integral_v<T>) {
      pixel = static_cast<T>(lesser(greater(pixel + change + 0.5, 0.0), white<T>));
    } else if (change != 0) {  // Even a known pixel's NaN or -0 stays as it is.
      pixel = static_cast<T>(pixel + change * level);
    }
  }
};

}  // namespace kernels

/// The spans of our rows.
template <Executor Ex>
Checkerboard<double> copy_of(const Domain<Ex>& domain, CheckerField<double> u) {
  Checkerboard<double> copy(domain, domain.channels());
  for (const Colour colour : both_colours) {
    domain.for_each(domain.spans(), kernels::CopyField{u[colour], copy[colour]});
  }
  return copy;
}

/// u, with a mean of zero on each island.
class Correction {
 public:
  template <Executor Ex>
  Correction(const Domain<Ex>& domain, CheckerField<double> u) : u_(u) {
    const Islands& islands = domain.region().islands;
    if (islands.empty()) return;
    Ex& ex = domain.executor();
    const Index channels = domain.channels();
    const Buffer<double> own_sums(ex.arena(), islands.runs_in(domain.rows()).size() * channels);
    domain.for_each_run(domain.rows(), kernels::SumRun{u, channels, own_sums.data()});

    // Runs are added in their order, so the means do not depend on the ranks.
    const std::vector<double> sums =
        concatenate(domain.partition().communicator(), download(ex, own_sums));
    std::vector<double> means(islands.areas.size() * channels);
    for (Index i = 0; i < std::ssize(sums); ++i) {
      const Index island = islands.runs[i / channels].island;
      means[island * channels + i % channels] +=
          sums[i] / static_cast<double>(islands.areas[island]);
    }
    const Buffer<double> loaded = upload(ex, means);
    storage_ = copy_of(domain, u);
    u_ = storage_;
    domain.for_each_run(domain.rows(), kernels::SubtractMean{u_, channels, loaded.data()});
  }

  [[nodiscard]] CheckerField<double> field() const { return u_; }

 private:
  CheckerField<double> u_;
  Checkerboard<double> storage_;
};

/// The largest difference between two solutions, in levels.
template <Executor Ex>
double distance(const Domain<Ex>& domain, CheckerField<double> a, CheckerField<double> b) {
  const Correction first(domain, a);
  const Correction second(domain, b);
  return domain.reduce(domain.spans(), Max{}, kernels::Distance{first.field(), second.field()});
}

/// Adds u to our rows of `picture`, which holds the target.
template <Executor Ex>
void compose(const Domain<Ex>& domain, CheckerField<double> u, double level,
             const Picture& picture) {
  const Correction correction(domain, u);
  picture.visit([&]<class T>(const Pixels<T>& pixels) {
    for (const Colour colour : both_colours) {
      domain.for_each(domain.spans(), kernels::Compose<T>{colour, correction.field()[colour], level,
                                                          domain.region().width, pixels});
    }
  });
}

}  // namespace weft::poisson
