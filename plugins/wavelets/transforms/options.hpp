// The options that the discrete transforms share, and the transform that they choose.
#pragma once

#include <weft/sdk/context.hpp>
#include <weft/sdk/schema.hpp>

#include <wavelets/kernels.hpp>
#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

enum class Precision : std::uint8_t { automatic, float32, float64 };

std::vector<std::string> mode_names();
std::vector<std::string> names_of(const std::vector<Mode>& modes);
std::vector<std::string> names_of(const std::vector<FilterBank>& banks);

/// An option that is not given stays empty, so that `idwt` can take it from its input.
struct TransformOptions {
  std::optional<std::string> wavelet;
  std::optional<int> levels;
  std::optional<Mode> mode;
  std::vector<std::string> wavelets;
  std::vector<Mode> modes;
  std::vector<int> axes;
  FilterBank::Taps dec_lo, dec_hi, rec_lo, rec_hi;
  Precision precision = Precision::automatic;
  bool is_inexact = false;

  /// Declares the options of `dwt`, but those for each axis.
  template <class Arguments>
  static void declare(Schema<Arguments>& schema, const char* default_levels) {
    declare_wavelet(schema);
    declare_levels(schema, default_levels);
    declare_mode(schema);
    declare_axes(schema);
    declare_own_filters(schema);
    declare_precision(schema);
    declare_inexact(schema);
  }

  template <class Arguments>
  static void declare_wavelet(Schema<Arguments>& schema) {
    schema
        .option("wavelet", &TransformOptions::wavelet,
                "haar (the usual), db1-38, sym2-20, coif1-17, biorN.M, rbioN.M, dmey or int53")
        .flag('w')
        .suggest(FilterBank::names());
  }

  template <class Arguments>
  static void declare_levels(Schema<Arguments>& schema, const char* default_levels) {
    schema
        .option("levels", &TransformOptions::levels,
                concat("how many times to split; usually ", default_levels))
        .flag('l')
        .range(0, 63);
  }

  template <class Arguments>
  static void declare_mode(Schema<Arguments>& schema) {
    schema.option("mode", &TransformOptions::mode, "what lies past the ends; usually symmetric")
        .choices(mode_names());
  }

  template <class Arguments>
  static void declare_axes(Schema<Arguments>& schema) {
    schema
        .option("axes", &TransformOptions::axes,
                "those to transform, from 0; usually all but the channels")
        .range(-WEFT_MAX_DIMS, WEFT_MAX_DIMS - 1);
  }

  template <class Arguments>
  static void declare_wavelets(Schema<Arguments>& schema) {
    schema.option("wavelets", &TransformOptions::wavelets, "a wavelet for each of the axes");
  }

  template <class Arguments>
  static void declare_modes(Schema<Arguments>& schema) {
    schema.option("modes", &TransformOptions::modes, "a mode for each of the axes")
        .choices(mode_names());
  }

  template <class Arguments>
  static void declare_own_filters(Schema<Arguments>& schema) {
    schema.option("dec-lo", &TransformOptions::dec_lo,
                  "the low-pass analysis filter of a wavelet of your own");
    schema.option("dec-hi", &TransformOptions::dec_hi,
                  "its high-pass one, if that does not follow from rec-lo");
    schema.option("rec-lo", &TransformOptions::rec_lo,
                  "its low-pass synthesis filter, if not dec-lo reversed");
    schema.option("rec-hi", &TransformOptions::rec_hi,
                  "its high-pass one, if that does not follow from dec-lo");
  }

  template <class Arguments>
  static void declare_precision(Schema<Arguments>& schema) {
    schema
        .option("precision", &TransformOptions::precision,
                "what to compute in; auto is float32 for that, and for integers that it gives back "
                "exactly")
        .choices({"auto", "float32", "float64"});
  }

  template <class Arguments>
  static void declare_inexact(Schema<Arguments>& schema) {
    schema.option("inexact", &TransformOptions::is_inexact,
                  "use the filters as they are, even if they do not undo each other");
  }

  [[nodiscard]] bool has_own_filters() const;
  [[nodiscard]] bool chooses_filters() const {
    return wavelet || !wavelets.empty() || has_own_filters();
  }

  // The rest throw InputError for options that cannot be used.

  /// One bank, or one for each axis.
  [[nodiscard]] std::vector<FilterBank> banks() const;
  [[nodiscard]] FilterBank bank() const { return banks()[0]; }
  [[nodiscard]] Layout layout(const Shape& shape, const Options& attributes) const;

  /// The layout for a user's signal. Refuses it if an axis might be either channels or samples.
  [[nodiscard]] Layout layout_for(const Data& signal) const;

  /// Refuses filters that are far from undoing each other.
  void require_inverse(const Layout& layout) const;

  /// The type to compute in, for input of that type.
  [[nodiscard]] weft_dtype dtype_for(const Layout& layout, weft_dtype input) const;

  /// The widest of those for some bands.
  [[nodiscard]] weft_dtype dtype_for(const Layout& layout, const Bands& bands) const;

  /// The type for a user's signal. Refuses integers that no float gives back.
  [[nodiscard]] weft_dtype dtype_for(Kernels& kernels, Communicator& ranks, const Layout& layout,
                                     const Data& signal) const;
};

/// Roughly what one core takes to transform the input, or to invert it.
double seconds_to_transform(const Data& input, const FilterBank& bank);

/// Whether integers up to `largest` safely survive a round trip in floats of `digits` binary
/// digits.
bool round_trips_integers(const Layout& layout, double largest, int digits);

/// Throws InputError if the wavelet is int53, which is not linear. `what` is the use that needs it.
void refuse_int53(const Layout& layout, const std::string& what);

/// For a transform that would do nothing, since the default levels are 0.
[[noreturn]] void refuse_as_too_short(const Layout& layout);

/// Every NaN or infinity of the input reaches the approximation. Throws InputError if it has any.
void refuse_non_finite(Kernels& kernels, Communicator& ranks, const Tensor& approximation);

inline constexpr const char* help_for_spread_nans =
    "take NaNs and infinities, and let each spread as far as the filters reach";

/// Throws InputError unless int53 can take the numbers as they are.
void require_integers(Kernels& kernels, const Tensor& array);

/// An input's attributes. If its elements are integers, the attribute `integers` names their type.
Options attributes_of(const Data& input);

Options without(Options attributes, std::string_view name);

}  // namespace weft::wavelets
