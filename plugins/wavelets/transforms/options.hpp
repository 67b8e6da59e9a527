// The options that all three operations share, and the transform that they choose.
#pragma once

#include <weft/sdk/context.hpp>
#include <weft/sdk/schema.hpp>

#include <wavelets/kernels.hpp>
#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

enum class Precision : std::uint8_t { automatic, float32, float64 };

std::vector<std::string> mode_names();

/// An option that is not given stays empty, so that `idwt` can take it from its input.
struct TransformOptions {
  std::optional<std::string> wavelet;
  std::optional<int> levels;
  std::optional<Mode> mode;
  std::vector<int> axes;
  FilterBank::Taps dec_lo, dec_hi, rec_lo, rec_hi;
  Precision precision = Precision::automatic;
  bool is_inexact = false;

  template <class Arguments>
  static void declare(Schema<Arguments>& schema, const char* default_levels) {
    schema
        .option("wavelet", &TransformOptions::wavelet,
                "haar (the usual), db1-38, sym2-20, coif1-17, biorN.M, rbioN.M, dmey or int53")
        .flag('w')
        .suggest(FilterBank::names());
    schema
        .option("levels", &TransformOptions::levels,
                concat("how many times to split; usually ", default_levels))
        .flag('l')
        .range(0, 63);
    schema.option("mode", &TransformOptions::mode, "what lies past the ends; usually symmetric")
        .choices(mode_names());
    schema
        .option("axes", &TransformOptions::axes,
                "up to three, from 0; usually all but the channels")
        .range(-WEFT_MAX_DIMS, WEFT_MAX_DIMS - 1);
    schema.option("dec-lo", &TransformOptions::dec_lo,
                  "the low-pass analysis filter of a wavelet of your own");
    schema.option("dec-hi", &TransformOptions::dec_hi,
                  "its high-pass one, if that does not follow from rec-lo");
    schema.option("rec-lo", &TransformOptions::rec_lo,
                  "its low-pass synthesis filter, if not dec-lo reversed");
    schema.option("rec-hi", &TransformOptions::rec_hi,
                  "its high-pass one, if that does not follow from dec-lo");
    schema
        .option("precision", &TransformOptions::precision,
                "what to compute in; auto is float32 for that, and for integers that it gives back "
                "exactly")
        .choices({"auto", "float32", "float64"});
    schema.option("inexact", &TransformOptions::is_inexact,
                  "use the filters as they are, even if they do not undo each other");
  }

  [[nodiscard]] bool has_own_filters() const;

  // The next five functions throw InputError for options that cannot be used.

  [[nodiscard]] FilterBank bank() const;
  [[nodiscard]] Layout layout(const Shape& shape, const Options& attributes) const;

  /// The layout for a user's signal. Refuses it if an axis might be either channels or samples.
  [[nodiscard]] Layout layout_for(const Data& signal) const;

  /// Refuses filters that are far from undoing each other.
  void require_inverse(const FilterBank& filters) const;

  /// The type to compute in, for input of that type.
  [[nodiscard]] weft_dtype dtype_for(const Layout& layout, weft_dtype input) const;
};

/// Roughly what one core takes to transform the input, or to invert it.
double seconds_to_transform(const Data& input, const FilterBank& bank);

/// Whether integers up to `largest` safely survive a round trip in floats of `digits` binary
/// digits.
bool round_trips_integers(const Layout& layout, double largest, int digits);

/// Throws InputError unless int53 can take the numbers as they are.
void require_integers(Kernels& kernels, const Tensor& array);

/// An input's attributes. If its elements are integers, the attribute `integers` names their type.
Options attributes_of(const Data& input);

Options without(Options attributes, std::string_view name);

}  // namespace weft::wavelets
