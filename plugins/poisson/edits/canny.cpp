#include <poisson/edits/canny.hpp>

#include <algorithm>
#include <cmath>

namespace weft::poisson {
namespace {

struct SobelGradient {
  float x = 0, y = 0;

  [[nodiscard]] float strength() const { return magnitude(x) + magnitude(y); }
};

/// Sobel's operator takes a difference along one axis, and smooths along the other.
class Sobel {
 public:
  explicit Sobel(int aperture) : radius_(aperture / 2) {
    const auto convolve = [](std::vector<float>& taps, float sign) {
      taps.push_back(0);
      for (std::size_t i = taps.size() - 1; i > 0; --i) taps[i] = taps[i - 1] + sign * taps[i];
      taps[0] *= sign;
    };
    for (int pass = 0; pass < 2 * radius_; ++pass) {
      convolve(smoothing_, 1);
      convolve(difference_, pass == 0 ? -1 : 1);
    }
  }

  /// OpenCV divides the widest operator by 16 and rounds it, so that it fits 16 bits.
  [[nodiscard]] float scale() const { return radius_ == 3 ? 1.0F / 16 : 1; }

  /// Writes the gradient of the strongest channel at the given columns of row y. The picture's edge
  /// is repeated beyond it.
  void apply(const Samples& picture, Interval columns, Index y, SobelGradient* to) const {
    const Interval read = columns.grown(radius_);
    std::vector<Rgb<float>> smoothed(read.size());
    std::vector<Rgb<float>> differences(read.size());
    const auto to_bytes = static_cast<float>(255 / picture.white);
    for (Index tap = 0; tap <= 2 * radius_; ++tap) {
      const Index row =
          std::clamp(y + tap - radius_, picture.place.y.begin, picture.place.y.end - 1);
      for (Index i = 0; i < read.size(); ++i) {
        const Index x = std::clamp(read.begin + i, picture.place.x.begin, picture.place.x.end - 1);
        const Rgb<float> colour =
            picture.is_visible(x, row) ? picture.stored<float>(x, row) : Rgb<float>{};
        for_rgb([&](int c) {
          smoothed[i][c] += smoothing_[tap] * to_bytes * colour[c];
          differences[i][c] += difference_[tap] * to_bytes * colour[c];
        });
      }
    }
    for (Index i = 0; i < columns.size(); ++i) {
      for (int c = 0; c < picture.colours(); ++c) {
        SobelGradient own;
        for (Index tap = 0; tap <= 2 * radius_; ++tap) {
          own.x += difference_[tap] * smoothed[i + tap][c];
          own.y += smoothing_[tap] * differences[i + tap][c];
        }
        if (scale() < 1) own = {std::nearbyint(own.x * scale()), std::nearbyint(own.y * scale())};
        if (own.strength() > to[i].strength()) to[i] = own;
      }
    }
  }

 private:
  Index radius_;
  std::vector<float> smoothing_{1}, difference_{1};
};

/// Whether the gradient is stronger than at both neighbours along its direction. Of two equal
/// neighbours in a row or a column, the first counts.
bool is_ridge(const SobelGradient* at, Index pitch) {
  constexpr double tan_22_5 = 13573.0 / 32768;
  const float own = at->strength();
  const double across = magnitude(at->x);
  const double down = magnitude(at->y);
  if (down < tan_22_5 * across) return own > at[-1].strength() && own >= at[1].strength();
  if (down > (tan_22_5 + 2) * across)
    return own > at[-pitch].strength() && own >= at[pitch].strength();
  const Index diagonal = pitch + ((at->x < 0) != (at->y < 0) ? -1 : 1);
  return own > at[-diagonal].strength() && own > at[diagonal].strength();
}

}  // namespace

Edges::Edges(const Host& host, const Samples& picture, const Rectangle& part,
             std::array<double, 2> thresholds, int aperture)
    : part_(part), pitch_(part.x.size() + 2), kinds_(part.grown(1).area()) {
  if (aperture % 2 == 0) throw InputError("the aperture must be 3, 5 or 7");
  const Sobel sobel(aperture);
  const Rectangle measured = part.grown(1) & picture.place;
  std::vector<SobelGradient> gradients(kinds_.size());
  host.in_bands(measured, [&](Interval rows, Index /*band*/) {
    for (Index y = rows.begin; y < rows.end; ++y)
      sobel.apply(picture, measured.x, y, &gradients[index_of(measured.x.begin, y)]);
  });

  const double low = lesser(thresholds[0], thresholds[1]) * sobel.scale();
  const double high = greater(thresholds[0], thresholds[1]) * sobel.scale();
  host.for_each(part, [&](Index x, Index y) {
    const SobelGradient& own = gradients[index_of(x, y)];
    if (own.strength() > low && is_ridge(&own, pitch_))
      kinds_[index_of(x, y)] = own.strength() > high ? Kind::strong : Kind::weak;
  });
  follow_edges();
}

void Edges::follow_edges() {
  std::vector<Index> pending;
  for (Index i = 0; i < std::ssize(kinds_); ++i) {
    if (kinds_[i] == Kind::strong) pending.push_back(i);
  }
  while (!pending.empty()) {
    const Index pixel = pending.back();
    pending.pop_back();
    for (Index i = 0; i < 9; ++i) {
      const Index next = pixel + (i / 3 - 1) * pitch_ + i % 3 - 1;
      if (kinds_[next] != Kind::weak) continue;
      kinds_[next] = Kind::strong;
      pending.push_back(next);
    }
  }
}

}  // namespace weft::poisson
