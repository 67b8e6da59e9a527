// What denoising ignores: flat regions, transparent pixels and alpha.
#include <weft/options.hpp>

#include <atomic>
#include <cmath>

#include "check/support/runner.hpp"
#include "check/support/thread_ranks.hpp"
#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

constexpr Index scan_side = 96;
const Options with_alpha{{"channel-axis", 2}, {"has-alpha", true}};

/// Nearly normal, with a standard deviation of 15.
double grain(Random& random) { return 30 * (random.real() + random.real() + random.real() - 1.5); }

bool is_in_disc(Index pixel) {
  return std::hypot(pixel % scan_side - 47.3, pixel / scan_side - 48) <
         31;  // NOLINT(*-integer-division)
}

/// Grain around 140 in a disc, and `background` around it.
Array padded_disc(double background) {
  Random random(36);
  Array scan({scan_side, scan_side});
  for (Index i = 0; double& value : scan.values)
    value = is_in_disc(i++) ? std::round(140 + grain(random)) : background;
  return scan;
}

/// The disc as grey with alpha, over colours from hidden(pixel).
Array cut_out_disc(const std::function<double(Index)>& hidden) {
  const Array grey = padded_disc(0);
  Array picture({scan_side, scan_side, 2});
  for (Index i = 0; i < scan_side * scan_side; ++i) {
    picture.values[2 * i] = is_in_disc(i) ? grey.values[i] : hidden(i);
    picture.values[2 * i + 1] = is_in_disc(i) ? static_cast<double>(1 + i % 255) : 0;
  }
  return picture;
}

/// The root mean square distance from 140 in the disc, in the first channel.
double noise_in_disc(const Array& picture) {
  const Index channels = std::ssize(picture.values) / (scan_side * scan_side);
  double sum = 0;
  double count = 0;
  for (Index i = 0; i < scan_side * scan_side; ++i) {
    if (!is_in_disc(i)) continue;
    sum += std::pow(picture.values[i * channels] - 140, 2);
    ++count;
  }
  return std::sqrt(sum / count);
}

}  // namespace

TEST_SUITE_BEGIN("wavelets");

TEST_CASE("flat padding does not affect the noise or the thresholds, and stays flat") {
  for (const double background : {-1024, 140}) {
    const Array scan = padded_disc(background);
    for (const weft_dtype dtype : {dtype_of<std::int16_t>(), dtype_of<float>()}) {
      for (const std::string wavelet : {"haar", "db2", "sym8"}) {
        INFO(wavelet, " on ", background, " in ", name_of(dtype));
        const TransformOutput clean = Runner()("denoise", {TypedArray(scan, dtype).tensor()},
                                               {{"wavelet", wavelet}, {"levels", 2}});
        CHECK(clean.progress.metric("sigma") == doctest::Approx(15).epsilon(0.15));
        CHECK(noise_in_disc(clean.array) < 6);
        Array outside = clean.array;
        for (Index i = 0; i < std::ssize(scan.values); ++i) {
          if (is_in_disc(i)) outside.values[i] = scan.values[i];
        }
        CHECK((outside == scan));
      }
    }
  }
}

TEST_CASE("silence in a sound and blank slices in a volume do not hide the noise") {
  Random random(37);
  for (const Shape& shape : std::vector<Shape>{{4000}, {30, 16, 16}}) {
    Array array(shape);
    for (std::size_t i = 0; i < array.values.size(); ++i)
      array.values[i] = 3 * i < array.values.size() ? grain(random) : 0.1;
    CHECK(Runner()("denoise", {array.tensor()}, {{"wavelet", "db3"}}).progress.metric("sigma") ==
          doctest::Approx(15).epsilon(0.2));
  }
}

TEST_CASE("the runs that faint noise leaves by chance are not taken for padding") {
  Random random(38);
  constexpr Index size = 4096;
  for (const double chance : {0.03, 0.2}) {
    for (const Shape& shape : std::vector<Shape>{{size}, {64, 64}, {16, 16, 16}, {2 * size}}) {
      INFO(chance, " in ", join(shape, "x"));
      Array counts(shape);
      for (Index i = 0; double& value : counts.values)
        value = i++ >= size ? -100 : random.real() < chance ? 0.1 : 0;
      const Array clean = Runner()("denoise", {counts.tensor()}, {{"levels", 3}}).array;
      double sum = 0;
      for (Index i = 0; i < size; ++i) sum += std::pow(clean.values[i] / 0.1 - chance, 2);
      CHECK(sum / size < chance * (1 - chance) / 4);
    }
  }
}

TEST_CASE("thin lines on a flat background are not taken for noise") {
  Array drawing({64, 64});
  for (Index i = 0; double& value : drawing.values) {
    value = (i % 64 + 2 * (i / 64)) % 29 < 3 ? static_cast<double>(i * i % 200) : 255;
    ++i;
  }
  CHECK(max_difference(Runner()("denoise", {drawing.tensor()}, {{"wavelet", "db2"}}).array,
                       drawing) < 1e-9);
}

TEST_CASE("transparent pixels are ignored, and they and alpha come out as they went in") {
  for (const Options& options : std::vector<Options>{
           {{"wavelet", "db2"}}, {{"sigma", 15}, {"shifts", 1}}, {{"keep", 0.01}}}) {
    CAPTURE(to_string(options));
    const auto denoised = [&](const Array& picture) {
      const TypedArray typed(picture, dtype_of<std::uint8_t>());
      return Runner()("denoise", {.tensor = typed.tensor(), .attributes = with_alpha}, options)
          .array;
    };
    const Array on_black = denoised(cut_out_disc([](Index) { return 0; }));
    CHECK(noise_in_disc(on_black) < 8);
    Array expected = cut_out_disc([](Index i) { return static_cast<double>(i * i % 251); });
    const Array found = denoised(expected);
    for (Index i = 0; i < scan_side * scan_side; ++i) {
      if (is_in_disc(i)) expected.values[2 * i] = on_black.values[2 * i];
    }
    CHECK((found == expected));
  }
}

TEST_CASE("excluded samples are the same for any number of ranks") {
  const Array scan = padded_disc(-5);
  const Array picture = cut_out_disc([](Index) { return 9; });
  const Tensor line(scan.values.data(), {scan_side * scan_side});
  for (const Data& input : {Data{scan.tensor()}, Data{line},
                            Data{.tensor = picture.tensor(), .attributes = with_alpha}}) {
    const Options options{{"wavelet", "db2"}, {"levels", 2}};
    const Array expected = Runner()("denoise", input, options).array;
    std::atomic<int> agreed = 0;
    on_ranks(3, [&](const auto& ranks) {
      const Runner run{{.backend = "omp", .threads = 1, .communicator = ranks}};
      agreed += max_difference(run("denoise", input, options).array, expected) < 1e-9 ? 1 : 0;
    });
    CHECK(agreed == 3);
  }
}

TEST_CASE("alpha is not mixed with the colours") {
  const Array picture = cut_out_disc([](Index) { return 0; });
  CHECK(message_of<InputError>([&] {
          (void)Runner()("denoise", {.tensor = picture.tensor(), .attributes = with_alpha},
                         {{"axes", "0,1,2"}});
        }) == Containing{"leave it out of --axes"});
}

TEST_CASE("the pyramid's picture does not show the colours of transparent pixels") {
  const auto drawn = [](const Array& picture) {
    return Runner()("dwt", {.tensor = picture.tensor(), .attributes = with_alpha}, {{"levels", 2}},
                    "picture")
        .array;
  };
  CHECK((drawn(cut_out_disc([](Index i) { return static_cast<double>(i % 200); })) ==
         drawn(cut_out_disc([](Index) { return 0; }))));
}
