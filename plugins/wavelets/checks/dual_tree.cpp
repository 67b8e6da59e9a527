// The dual-tree transform with the taps as they are usually printed. Along an axis, the two trees
// have the even and the odd samples of one line, so that mirroring that line swaps them.
#include <algorithm>
#include <cmath>
#include <complex>

#include "wavelets/checks/decompositions.hpp"
#include "wavelets/checks/lines.hpp"

namespace weft::oracle {
namespace {

using test::Array;
using test::Arrays;

/// The low-pass filters of analysis and of synthesis, from the middle tap outwards.
std::pair<Line, Line> first_level_taps(const std::string& name) {
  if (name == "legall") return {{6 / 8.0, 2 / 8.0, -1 / 8.0}, {2 / 4.0, 1 / 4.0}};
  if (name == "near_sym_a")
    return {{12 / 20.0, 5 / 20.0, -1 / 20.0}, {170 / 280.0, 73 / 280.0, -15 / 280.0, -3 / 280.0}};
  if (name == "antonini") {
    return {{0.60294902, 0.26686412, -0.07822327, -0.01686412, 0.02674876},
            {0.55754353, 0.29563588, -0.02877176, -0.04563588}};
  }
  return {{0.55546875, 0.296875, -0.04824219, -0.046875, 0.02226563, 0, -0.00175781},
          {0.55943080, 0.29975760, -0.05168806, -0.05564314, 0.02385603, 0.00715681, -0.00188337,
           -0.00134190, 0, 0.00007063}};
}

Line quarter_shift_taps(const std::string& name) {
  if (name == "qshift_06")
    return {0.03516384, 0, -0.08832942, 0.23389032, 0.76027237, 0.58751830, 0, -0.11430184, 0, 0};
  if (name == "qshift_b") {
    return {0.00325314, -0.00388321, 0.03466035,  -0.03887280, -0.11720389,
            0.27529538, 0.75614564,  0.56881042,  0.01186609,  -0.10671180,
            0.02382538, 0.01702522,  -0.00543948, -0.00455690};
  }
  return {-0.00228413, 0.00120989, -0.01183479, 0.00128346,  0.04436522, -0.05327611,
          -0.11330589, 0.28090286, 0.75281604,  0.56580807,  0.02455015, -0.12018854,
          0.01815649,  0.03152638, -0.00662879, -0.00257617, 0.00127756, 0.00241187};
}

struct TwoTrees {
  std::vector<int> axes;
  std::pair<Line, Line> first;
  Line deeper;

  /// Level 1 keeps every sample. A high-pass filter is the other side's low-pass one, modulated.
  [[nodiscard]] Line at_first_level(const Line& x, bool is_high, bool is_inverse) const {
    const Line& taps = is_high == is_inverse ? first.first : first.second;
    Line y(x.size());
    for (Index n = 0; n < std::ssize(x); ++n) {
      for (Index k = 1 - std::ssize(taps); k < std::ssize(taps); ++k)
        y[n] +=
            (is_high && k % 2 != 0 ? -1 : 1) * taps[std::abs(k)] * extended(x, n + k, "symmetric");
    }
    return y;
  }

  /// The matrix of a deeper level has half as many rows as columns. Both halves together are
  /// orthogonal, so the inverse is the transpose.
  [[nodiscard]] Line at_deeper_level(const Line& x, bool is_high, bool is_inverse) const {
    const Index m = std::ssize(deeper);
    const Index columns = std::ssize(x) * (is_inverse ? 2 : 1);
    Line y(is_inverse ? columns : columns / 2);
    for (Index row = 0; row < columns / 2; ++row) {
      const Index tree = (row + (is_high ? 1 : 0)) % 2;
      for (Index j = 0; j < m; ++j) {
        const Index tap = tree == 0 ? j : m - 1 - j;
        const double sign = (tap + m / 2) % 2 == 0 ? -1 : 1;
        const double weight = is_high ? sign * deeper[m - 1 - tap] : deeper[tap];
        const Index unfolded = wrapped(2 * (2 * (row / 2) + 1 - m / 2 + j) + tree, 2 * columns);
        const Index column = std::min(unfolded, 2 * columns - 1 - unfolded);
        y[is_inverse ? column : row] += weight * x[is_inverse ? row : column];
      }
    }
    return y;
  }

  /// `key` has a bit for each axis, which is set where the band is high-pass. A line that is too
  /// short gets a copy of its last sample, and after level 1 of its first sample too.
  [[nodiscard]] Array down(Array array, int level, int key) const {
    for (std::size_t a = 0; a < axes.size(); ++a) {
      const Index n = array.shape[axes[a]];
      const Index length = level == 1 ? n + n % 2 : (n + n % 4) / 2;
      array = along(array, axes[a], length, [&](Line x, Index) {
        if (n % (level == 1 ? 2 : 4) != 0) x.push_back(x.back());
        if (level == 1) return at_first_level(x, (key >> a & 1) != 0, false);
        if (n % 4 != 0) x.insert(x.begin(), x.front());
        return at_deeper_level(x, (key >> a & 1) != 0, false);
      });
    }
    return array;
  }

  [[nodiscard]] Array up(Array array, int level, int key, const test::Shape& shape) const {
    for (std::size_t a = 0; a < axes.size(); ++a) {
      const Index n = shape[axes[a]];
      array = along(array, axes[a], n, [&](const Line& y, Index) {
        if (level == 1) return at_first_level(y, (key >> a & 1) != 0, true);
        const Line x = at_deeper_level(y, (key >> a & 1) != 0, true);
        return Line(x.begin() + n % 4 / 2, x.end());
      });
    }
    return array;
  }

  /// One tree along each axis, and what its samples are multiplied by in one complex band.
  struct Share {
    std::string band;
    int trees;
    std::complex<double> weight;
  };

  /// With a and b for the trees, an image has (aa - bb) + i (ab + ba) and (aa + bb) + i (ab - ba).
  [[nodiscard]] std::vector<Share> shares(int level, int key) const {
    if (axes.size() == 1) return {{concat("d_", level), 0, 1}, {concat("d_", level), 1, {0, 1}}};
    const int degrees = key == 1 ? 15 : key == 2 ? 75 : 45;
    const std::string rising = concat('d', degrees, '_', level);
    const std::string falling = concat('d', 180 - degrees, '_', level);
    const double r = std::sqrt(0.5);
    return {{rising, 0, r},  {rising, 3, -r}, {rising, 2, {0, r}},  {rising, 1, {0, r}},
            {falling, 0, r}, {falling, 3, r}, {falling, 2, {0, r}}, {falling, 1, {0, -r}}};
  }

  /// Where the samples of those trees lie in an array of that shape.
  [[nodiscard]] Array places_of(int trees, const test::Shape& shape) const {
    Array places(shape);
    for (double place = 0; double& value : places.values) value = place++;
    for (std::size_t a = 0; a < axes.size(); ++a) {
      places = along(places, axes[a], shape[axes[a]] / 2, [&](const Line& both, Index) {
        Line one;
        for (std::size_t i = trees >> a & 1; i < both.size(); i += 2) one.push_back(both[i]);
        return one;
      });
    }
    return places;
  }

  void add_bands(const Array& detail, int level, int key, Arrays& bands) const {
    for (const Share& share : shares(level, key)) {
      Array places = places_of(share.trees, detail.shape);
      places.shape.push_back(2);
      Line& parts = bands.try_emplace(share.band, places.shape).first->second.values;
      for (std::size_t i = 0; const double place : places.values) {
        parts[i++] += share.weight.real() * detail.values[std::lround(place)];
        parts[i++] += share.weight.imag() * detail.values[std::lround(place)];
      }
    }
  }

  [[nodiscard]] Array detail_from(const Arrays& bands, int level, int key,
                                  const test::Shape& shape) const {
    Array detail(shape);
    for (const Share& share : shares(level, key)) {
      const Line& parts = bands.at(share.band).values;
      for (std::size_t i = 0; const double place : places_of(share.trees, shape).values) {
        detail.values[std::lround(place)] +=
            share.weight.real() * parts[i] + share.weight.imag() * parts[i + 1];
        i += 2;
      }
    }
    return detail;
  }
};

}  // namespace

Decomposition dtcwt(const std::vector<int>& axes, int levels, const std::string& biort,
                    const std::string& qshift) {
  const TwoTrees trees{axes, first_level_taps(biort), quarter_shift_taps(qshift)};
  const int keys = axes.size() == 1 ? 2 : 4;
  const std::string coarsest = concat(std::string(axes.size(), 'a'), '_', levels);
  const auto analyse = [=](Array x) {
    Arrays bands;
    for (int level = 1; level <= levels; ++level) {
      for (int key = 1; key < keys; ++key)
        trees.add_bands(trees.down(x, level, key), level, key, bands);
      x = trees.down(x, level, 0);
    }
    bands[coarsest] = x;
    return bands;
  };
  const auto synthesise = [=](const Arrays& bands, const test::Shape& shape) {
    std::vector<Array> zeros{Array(shape)};
    for (int level = 1; level < levels; ++level)
      zeros.push_back(trees.down(zeros.back(), level, 0));
    Array low = bands.at(coarsest);
    for (int level = levels; level > 0; --level) {
      Array sum = zeros[level - 1];
      for (int key = 0; key < keys; ++key) {
        const Array part = key == 0 ? low : trees.detail_from(bands, level, key, low.shape);
        sum = plus(sum, trees.up(part, level, key, sum.shape));
      }
      low = sum;
    }
    return low;
  };
  const Options options{
      {"axes", join(axes, ",")}, {"levels", levels}, {"biort", biort}, {"qshift", qshift}};
  // Weft refines the taps, by up to a millionth.
  return {"dtcwt", options, analyse, synthesise, {}, 1e-5};
}

}  // namespace weft::oracle
