#include "wavelets/checks/best_denoiser.hpp"

#include <algorithm>
#include <cmath>

#include "wavelets/checks/decompositions.hpp"
#include "wavelets/checks/lines.hpp"

namespace weft::oracle {
namespace {

using test::Array;
using test::Arrays;

Decomposition dual_tree(std::size_t rank, int levels) {
  return dtcwt(rank == 1 ? std::vector{0} : std::vector{0, 1}, levels, "near_sym_a", "qshift_06");
}

/// The variance that white noise gives a number in the middle of a signal's band.
double variance_in(char band, int level) {
  constexpr Index length = 96;
  double sum = 0;
  for (Index n = 0; n < length; ++n) {
    Array impulse({length});
    impulse.values[n] = 1;
    const Line response = dual_tree(1, level).analyse(impulse).at(concat(band, '_', level)).values;
    sum += std::pow(response[response.size() / 2], 2);
  }
  return sum;
}

Array mean_around(Array plane, int reach) {
  for (int axis = 0; axis < std::ssize(plane.shape); ++axis) {
    plane = along(plane, axis, plane.shape[axis], [&](const Line& x, Index) {
      Line means(x.size());
      for (Index n = 0; n < std::ssize(x); ++n) {
        for (Index k = -reach; k <= reach; ++k)
          means[n] += extended(x, n + k, "symmetric") / (2 * reach + 1);
      }
      return means;
    });
  }
  return plane;
}

Array repeated_twice(Array plane) {
  for (int axis = 0; axis < std::ssize(plane.shape); ++axis) {
    plane = along(plane, axis, 2 * plane.shape[axis], [](const Line& x, Index) {
      Line twice;
      for (const double value : x) twice.insert(twice.end(), 2, value);
      return twice;
    });
  }
  return plane;
}

class BestDenoiser {
 public:
  BestDenoiser(std::size_t rank, double sigma, int levels)
      : rank_(rank), sigma_(sigma), levels_(levels), tree_(dual_tree(rank, levels)) {
    for (int level = 1; level <= levels; ++level)
      variances_.push_back({variance_in('a', level), variance_in('d', level)});
  }

  [[nodiscard]] Array denoise(const Array& noisy, bool uses_haar) const {
    const Array pilot = shrink_bivariately(noisy);
    Arrays bands = tree_.analyse(noisy);
    for (const auto& [name, energies] : energies_of(tree_.analyse(pilot))) {
      for (std::size_t i = 0; double& part : bands.at(name).values) {
        const double energy = energies.values[i++ / 2];
        part *= energy / (energy + 1);
      }
    }
    const Array result = tree_.synthesise(bands, noisy.shape);
    return uses_haar ? plus(plus(Array(noisy.shape), result, 0.5), in_haar(noisy, pilot), 0.5)
                     : result;
  }

 private:
  /// Each detail's mean square of the two parts, in units of the noise.
  [[nodiscard]] Arrays energies_of(const Arrays& bands) const {
    Arrays all;
    for (const auto& [name, band] : bands) {
      if (name[0] != 'd') continue;
      const auto [low, high] = variances_.at(name.back() - '1');
      const bool is_diagonal = name.starts_with("d45") || name.starts_with("d135");
      const double noise = sigma_ * sigma_ * high * (rank_ == 1 ? 1 : is_diagonal ? high : low);
      Array& plane = all[name] = Array(test::Shape(band.shape.begin(), band.shape.end() - 1));
      for (std::size_t i = 0; const double part : band.values)
        plane.values[i++ / 2] += part * part / (2 * noise);
    }
    return all;
  }

  [[nodiscard]] Array shrink_bivariately(const Array& noisy) const {
    Arrays bands = tree_.analyse(noisy);
    const Arrays energies = energies_of(bands);
    for (const auto& [name, own] : energies) {
      std::string parent = name;
      ++parent.back();
      const Array both =
          plus(own, energies.contains(parent) ? repeated_twice(energies.at(parent)) : own);
      const Array means = mean_around(own, rank_ == 1 ? 12 : 2);
      for (std::size_t i = 0; double& part : bands.at(name).values) {
        const double signal = std::sqrt(std::max(means.values[i / 2] - 1, 1e-6));
        const double radius = std::sqrt(both.values[i++ / 2]);
        part *= std::max(radius - (rank_ == 1 ? 2.2 : 1.63) / signal, 0.0) / radius;
      }
    }
    return tree_.synthesise(bands, noisy.shape);
  }

  [[nodiscard]] Array in_haar(const Array& noisy, const Array& pilot) const {
    const Decomposition haar = swt({{0, 1}, {Wavelet::haar()}, levels_}, 0, true);
    const Arrays own = haar.analyse(noisy);
    Arrays bands = haar.analyse(pilot);
    for (auto& [name, band] : bands) {
      if (name.starts_with("aa")) continue;
      for (std::size_t i = 0; double& value : band.values)
        value = own.at(name).values[i++] * value * value / (value * value + sigma_ * sigma_);
    }
    return haar.synthesise(bands, noisy.shape);
  }

  std::size_t rank_;
  double sigma_;
  int levels_;
  Decomposition tree_;
  std::vector<std::array<double, 2>> variances_;  // Of each level's low and high band.
};

}  // namespace

Array denoise_best(const Array& noisy, double sigma, int levels) {
  const std::size_t rank = std::min<std::size_t>(noisy.shape.size(), 2);
  const BestDenoiser denoiser(rank, sigma, levels);
  if (noisy.shape.size() < 3) return denoiser.denoise(noisy, rank == 2);
  Array result(noisy.shape);
  for (const Line& mix : {Line{1, 1, 1}, Line{1, 0, -1}, Line{1, -2, 1}}) {
    const double norm = std::hypot(mix[0], mix[1], mix[2]);
    Array plane({noisy.shape[0], noisy.shape[1]});
    for (std::size_t i = 0; i < noisy.values.size(); ++i)
      plane.values[i / 3] += mix[i % 3] / norm * noisy.values[i];
    plane = denoiser.denoise(plane, false);
    for (std::size_t i = 0; i < noisy.values.size(); ++i)
      result.values[i] += mix[i % 3] / norm * plane.values[i / 3];
  }
  return result;
}

}  // namespace weft::oracle
