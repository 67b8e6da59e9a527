#include "bench/baseline.hpp"

#include <algorithm>
#include <cmath>

namespace weft::bench {

PlainSweeps::PlainSweeps(const test::Raster& source, const test::Raster& mask,
                         const test::Raster& target)
    : target_(target), label_(mask.samples.size()) {
  const Index width = mask.width;
  int count = 1;
  for (const Index parity : {1, 0}) {
    second_colour_ = count;
    for (Index p = 0; p < std::ssize(label_); ++p) {
      if (mask.samples[p] != 0 && (p % width + p / width) % 2 == parity) label_[p] = count++;
    }
  }
  neighbours_.resize(count);
  b_.resize(count);
  x_.resize(count);
  for (Index p = 0; p < std::ssize(label_); ++p) {
    const int k = label_[p];
    if (k == 0) continue;
    for (int side = 0; const Index q : {p - width, p + width, p - 1, p + 1}) {
      neighbours_[k][side++] = label_[q];
      for (Index c = 0; c < 3; ++c) {
        const double fixed = label_[q] == 0 ? target.samples[3 * q + c] : 0;
        b_[k][c] +=
            static_cast<float>(source.samples[3 * p + c] - source.samples[3 * q + c] + fixed);
        x_[k][c] = static_cast<float>(target.samples[3 * p + c]);
      }
    }
  }
}

void PlainSweeps::sweep(Index sweeps, int threads) {
  const auto* neighbours = neighbours_.data();
  const Rgb* b = b_.data();
  Rgb* x = x_.data();
  const std::array<int, 3> starts{1, second_colour_, static_cast<int>(x_.size())};
  for (Index pass = 0; pass < 2 * sweeps; ++pass) {
#pragma omp parallel for schedule(static) num_threads(threads)
    for (int k = starts[pass % 2]; k < starts[pass % 2 + 1]; ++k) {
      const auto [up, down, left, right] = neighbours[k];
      Rgb relaxed;
      for (int c = 0; c < 3; ++c) {
        relaxed[c] = (b[k][c] + x[up][c] + x[down][c] + x[left][c] + x[right][c]) / 4;
      }
      x[k] = relaxed;
    }
  }
}

test::Raster PlainSweeps::picture() const {
  return test::Raster(target_).paint([&](Index x, Index y, Index c) {
    const int k = label_[y * target_.width + x];
    return k == 0 ? target_(x, y, c) : std::clamp<double>(std::round(x_[k][c]), 0, 255);
  });
}

}  // namespace weft::bench
