// Writes T + u into a copy of the target.
#pragma once

#include <poisson/problem/guidance.hpp>

namespace weft::poisson {

struct Result {
  Guidance guidance;
  Samples output;    ///< A dense copy of the picture that is edited.
  Samples matte;     ///< If it is a picture, it multiplies u.
  Samples membrane;  ///< If it is a picture, it gets the membrane, and an alpha of 1.
  double level;
  Curve curve;

  /// `u` is in grey levels. Call it at most once for a pixel.
  template <bool may_have_curve = true>
  WEFT_KERNEL void write(Index x, Index y, const Rgb<double>& u) const {
    if (!membrane.place.empty()) keep_membrane(x, y, u);
    const double scale = matte.place.empty() ? level : level * *matte.pixel<float>(x, y);
    Rgb<double> change{};
    for_rgb([&](int c) { change[c] = scale * (guidance.channels == 1 ? u[0] : u[c]); });
    if (may_have_curve && curve != Curve::none) return write_along_curve(x, y, change);
    output.visit(x, y, [&](auto* own) {
      for_rgb([&](int c) {
        if (c < output.colours()) Samples::assign(own[c], own[c] + change[c]);
      });
    });
  }

  /// Whether write() comes down to sums of bytes.
  [[nodiscard]] bool is_plain() const {
    return guidance.source.type == Samples::Type::uint8 && output.type == Samples::Type::uint8 &&
           !guidance.source.takes_luma && matte.place.empty() && membrane.place.empty();
  }

  /// As write(), if is_plain(), for u = the plain paste + membrane_at(x) in some columns of row y.
  template <class Membrane>
  WEFT_KERNEL void write_plain(Interval columns, Index y, const Membrane& membrane_at) const {
    const EdgeRule& rule = guidance.rule;
    const bool has_source = !guidance.source.place.empty();
    const Samples& source = has_source ? guidance.source : guidance.target;
    Rgb<float> source_shares{};
    for_rgb([&](int c) {
      if (has_source)
        source_shares[c] = static_cast<float>(rule.source_scales[c] * rule.result_scale);
    });
    const auto target_share = static_cast<float>(1 - rule.target_scale * rule.result_scale);
    const int source_step = source.colours() / 2;
    const int step = output.colours() / 2;
    const int source_channels = source.channels;
    const int channels = output.channels;
    const std::uint8_t* from = source.pixel<std::uint8_t>(columns.begin, y);
    auto* to = output.pixel<std::uint8_t>(columns.begin, y);
    WEFT_ROLLED
    for (Index x = columns.begin; x < columns.end; ++x, from += source_channels, to += channels) {
      const auto own = membrane_at(x);
      Rgb<int> sums;
      for_rgb([&](int c) {
        sums[c] = static_cast<int>(source_shares[c] * from[c * source_step] +
                                   target_share * to[c * step] + (own.value[c] + 0.5F));
      });
      // The first channel comes last, since it is the only one of a grey picture.
      for_rgb([&](int c) {
        to[(2 - c) * step] = static_cast<std::uint8_t>(lesser(greater(sums[2 - c], 0), 255));
      });
    }
  }

 private:
  WEFT_KERNEL void write_along_curve(Index x, Index y, const Rgb<double>& change) const {
    const double white = output.white;
    const double gain = curve == Curve::logarithm ? std::exp(change[0] / white) : 1;
    WEFT_ROLLED
    for (int c = 0; c < output.colours(); ++c) {
      const double own = c == 0 ? change[0] : (c == 1 ? change[1] : change[2]);
      if (own == 0) continue;
      output.store(x, y, c,
                   curve == Curve::srgb ? white * Srgb::from_light(guidance.target(x, y, c) + own)
                                        : (output(x, y, c) + logarithm_offset * white) * gain -
                                              logarithm_offset * white);
    }
  }

  WEFT_KERNEL void keep_membrane(Index x, Index y, const Rgb<double>& u) const {
    const Rgb<double> pasted = guidance.paste(x, y);
    auto* const kept = membrane.pixel<float>(x, y);
    for_rgb([&](int c) { kept[c] = static_cast<float>((u[c] - pasted[c]) * level); });
    kept[3] = 1;
  }
};

}  // namespace weft::poisson
