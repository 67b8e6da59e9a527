// What `weft check` leaves out: the named wavelets, and sizes that threads share.
#include <weft/options.hpp>

#include <wavelets/filters/filter_bank.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "check/support/process.hpp"
#include "check/support/thread_ranks.hpp"
#include "support/checks.hpp"
#include "support/paths.hpp"
#include "wavelets/checks/trial.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const Runner on_omp;

Array painted(Index rows, Index columns, const std::function<Index(Index, Index)>& value) {
  Array array({rows, columns});
  for (Index i = 0; i < rows * columns; ++i)
    array.values[i] = static_cast<double>(value(i % columns, i / columns));
  return array;
}

/// The packed coefficients, and what comes back from them.
std::pair<Array, Array> there_and_back(const Runner& run, const Tensor& signal,
                                       const Options& options) {
  const TransformOutput bands = run("dwt", {signal}, options, "packed");
  const bool is_integer = bands.dtype.code != WEFT_FLOAT;
  const Options back = is_integer ? Options{} : Options{{"precision", "float32"}};
  return {bands.array, run("idwt", bands.as_input(), back).array};
}

}  // namespace

TEST_SUITE_BEGIN("wavelets");

TEST_CASE("every wavelet in every mode, by direct convolution") {
  Random random(30);
  const Words names = wavelets::FilterBank::names();
  CHECK(names.size() == 107);
  for (const std::string& name : names) {
    CAPTURE(name);
    const auto bank = wavelets::FilterBank::named(name);
    CHECK(bank.reconstruction_error() < (name == "dmey" ? 3e-3 : 1e-10));
    for (const std::string& mode : wavelet_modes) {
      if (is_sanitized && random.between(0, 3) > 0) continue;  // A sample has all the code.
      const Shape shape = bank.length() < 12 ? Shape{random.between(2, 15), random.between(2, 24)}
                                             : Shape{random.between(2, 70)};
      const auto trial = WaveletTrial::random(
          random, shape, {bank.dec_lo, bank.dec_hi, bank.rec_lo, bank.rec_hi, mode});
      CHECK(trial.find_fault(on_omp) == "");
    }
  }
}

TEST_CASE("lines longer than a chunk or a piece, and many channels") {
  Random random(31);
  for (const Shape& shape :
       std::vector<Shape>{{40'001}, {17'000, 3}, {5, 2300}, {21, 700}, {9, 6, 70}}) {
    for (const char* mode : {"periodization", "antireflect", "int53"}) {
      oracle::Wavelet wavelet;
      if (mode != std::string("int53")) (wavelet = oracle::Wavelet::random(random, 6)).mode = mode;
      wavelet.axes = shape[0] == 5 || shape[0] == 9 ? std::vector{0, 1} : std::vector{0};
      CHECK(WaveletTrial::random(random, shape, wavelet)
                .find_fault({{.backend = "omp", .threads = 3}}) == "");
    }
  }
}

TEST_CASE("test images come back") {
  Random random(32);
  const std::map<std::string, Array> images{
      {"checkerboard", painted(64, 64, [](Index x, Index y) { return (x + y) % 2 * 255; })},
      {"asymmetric",
       painted(37, 90, [](Index x, Index y) { return x * x + 3 * y + (x > 2 * y ? 500 : 0); })},
      {"fine detail",
       painted(65, 63, [](Index x, Index y) { return 30'000 + (x * x + y * y) / 8 % 2; })},
      {"high contrast",
       painted(50, 51, [&](Index, Index) { return random.real() < 0.05 ? 65'535 : 0; })}};
  for (const auto& [name, image] : images) {
    for (const std::string wavelet : {"haar", "db4", "sym8", "bior4.4", "int53"}) {
      INFO(name, ", ", wavelet);
      const Options options{{"wavelet", wavelet}, {"levels", 4}};
      const Array back = on_omp("idwt", on_omp("dwt", {image.tensor()}, options).as_input()).array;
      CHECK(max_difference(back, image) <= (wavelet == "int53" ? 0 : 1e-10) * image.largest());
    }
  }
  // All of a checkerboard's detail is in the finest diagonal band.
  for (const auto& [name, band] : on_omp("dwt", {images.at("checkerboard").tensor()}).arrays) {
    CHECK((band.largest() > 1e-9) == (name == "dd_1" || name == "aa_6"));
  }
}

TEST_CASE("the same bits for any threads and ranks, even more ranks than rows") {
  Random random(33);
  for (const Shape& shape :
       std::vector<Shape>{{50'001}, {240, 250}, {320, 24}, {37, 40, 41}, {3, 20}}) {
    const TypedArray signal(random_array(random, shape), dtype_of<float>());
    for (const char* wavelet : {"haar", "db3"}) {
      const Options options{{"wavelet", wavelet},
                            {"axes", std::string("0,1,2").substr(0, 2 * shape.size() - 1)},
                            {"levels", shape[0] > 3 ? 5 : 2},
                            {"mode", wavelet_modes[random.between(0, 8)]}};
      INFO(join(shape, "x"), ' ', to_string(options));
      const auto expected = there_and_back({{.backend = "serial"}}, signal.tensor(), options);
      CHECK((there_and_back({{.backend = "omp", .threads = 3}}, signal.tensor(), options) ==
             expected));
      std::atomic<int> agreed = 0;
      on_ranks(5, [&](const auto& ranks) {
        const Runner run{{.backend = "omp", .threads = 1, .communicator = ranks}};
        agreed += there_and_back(run, signal.tensor(), options) == expected ? 1 : 0;
      });
      CHECK(agreed == 5);
    }
  }
}

TEST_CASE("the rows at the ends of a rank's slab meet its interior, for any size and filter") {
  constexpr std::array wavelets{"haar", "db2", "db5", "bior2.2", "int53"};
  Random random(34);
  for (int trial = 0; trial < 40; ++trial) {
    const Shape shape{random.between(30, 260), 4 * random.between(2, 5)};
    const TypedArray signal(random_array(random, shape), dtype_of<std::int16_t>());
    Options options{{"wavelet", wavelets[trial % 5]},
                    {"axes", trial % 3 == 0 ? "0" : "0,1"},
                    {"levels", random.between(1, 3)}};
    if (trial % 5 < 4) options.emplace_back("mode", wavelet_modes[random.between(0, 8)]);
    const int count = static_cast<int>(random.between(2, 3));
    INFO(join(shape, "x"), ' ', to_string(options), " on ", count, " ranks");
    const auto expected = there_and_back({{.backend = "serial"}}, signal.tensor(), options);
    std::atomic<int> agreed = 0;
    on_ranks(count, [&](const auto& ranks) {
      const Runner run{{.backend = "omp", .threads = 2, .communicator = ranks}};
      agreed += there_and_back(run, signal.tensor(), options) == expected ? 1 : 0;
    });
    CHECK(agreed == count);
  }
}

TEST_CASE("arrays that are streamed past the caches give what their rows give alone") {
  constexpr Index side = 2560;
  std::vector<float> image(side * side);
  for (Index i = 0; float& value : image) value = static_cast<float>(i++ % 251);
  for (const char* wavelet : {"haar", "db2"}) {
    const Options options{{"wavelet", wavelet}, {"levels", 2}, {"mode", "periodization"}};
    const auto forward = registry().create("dwt", options, on_omp.placement);
    const auto inverse = registry().create("idwt", {}, on_omp.placement);
    forward->port("input") = Tensor(image.data(), {side, side});
    forward->run();
    inverse->data("input") = forward->data("output");
    inverse->run();
    const auto strip = [](const Tensor& array, Index first, Index rows) {
      return Array(array.slice(0, first, rows));
    };
    const Array alone =
        on_omp("dwt", {forward->port("input").slice(0, 1272, 16)}, options).arrays.at("da_1");
    CHECK((strip(forward->data("output").array("da_1"), 638, 4) == strip(alone.tensor(), 2, 4)));
    CHECK(max_difference(strip(inverse->port("output"), 1272, 16),
                         strip(forward->port("input"), 1272, 16)) < 1e-3);
  }
}

TEST_CASE("float64 stays, and integers get a type that holds them") {
  Random random(37);
  const Array signal = random_array(random, {8});
  const auto type_for = [&](weft_dtype input, const Options& options = {}) {
    return name_of(on_omp("dwt", {TypedArray(signal, input).tensor()}, options).dtype);
  };
  CHECK(type_for(dtype_of<double>()) == "float64");
  CHECK(type_for(dtype_of<float>()) == "float32");
  CHECK(type_for(dtype_of<std::uint16_t>()) == "float32");
  CHECK(type_for(dtype_of<std::int32_t>()) == "float64");
  const TypedArray long_bytes(Array({1 << 18}),
                              dtype_of<std::uint8_t>());  // In float32 they can miss by a level.
  CHECK(name_of(on_omp("dwt", {long_bytes.tensor()}, {{"wavelet", "rbio3.1"}}).dtype) == "float64");
  CHECK(type_for(dtype_of<std::uint8_t>(), {{"precision", "float64"}}) == "float64");
  CHECK(type_for(dtype_of<double>(), {{"wavelet", "int53"}, {"levels", 1}}) == "int32");
  const TransformOutput exact =
      on_omp("dwt", {TypedArray(signal, dtype_of<std::uint16_t>()).tensor()},
             {{"wavelet", "int53"}, {"levels", 1}});
  CHECK(name_of(on_omp("idwt", exact.as_input()).dtype) == "uint16");
}

TEST_CASE("scattered NaNs do not mislead the estimate of the noise") {
  Random random(35);
  Array noise = random_array(random, {128, 128});
  const auto sigma = [&] {
    return on_omp("denoise", {noise.tensor()}, {{"wavelet", "sym8"}}).progress.metric("sigma");
  };
  const double whole = sigma();
  for (double& value : noise.values) value = random.real() < 0.1 ? std::nan("") : value;
  CHECK(sigma() == doctest::Approx(whole).epsilon(0.1));
}

TEST_CASE("dwt refuses a NaN, which would spread, at any size and depth") {
  for (const Shape& shape : std::vector<Shape>{{9}, {300, 301}}) {
    Array array(shape);
    array.values.back() = std::nan("");
    CHECK(message_of<InputError>([&] { (void)on_omp("dwt", {array.tensor()}, {{"levels", 1}}); }) ==
          Containing{"--spread-nans"});
    const Array packed = on_omp("dwt", {array.tensor()}, {{"spread-nans", true}}, "packed").array;
    CHECK(std::ranges::count_if(packed.values, [](double c) { return std::isnan(c); }) > 1);
  }
}

TEST_CASE("at the default precision, integers come back exactly through every wavelet") {
  Random random(38);
  const auto check = [&](const Shape& shape, weft_dtype dtype, const Options& options) {
    INFO(name_of(dtype), ' ', to_string(options));
    Array array(shape);
    for (double& value : array.values)
      value = random.real() < 0.5 ? 0 : std::ldexp(1, dtype.bits) - 1;
    const TransformOutput bands = on_omp("dwt", {TypedArray(array, dtype).tensor()}, options);
    CHECK(max_difference(on_omp("idwt", bands.as_input()).array, array) < 0.3);
  };
  for (int turn = 0; const std::string& name : wavelets::FilterBank::names()) {
    if (name == "int53") continue;
    const Options options{{"wavelet", name}, {"levels", 2}, {"mode", wavelet_modes[turn++ % 9]}};
    check({200}, dtype_of<std::uint16_t>(), options);
    check({200}, dtype_of<std::uint32_t>(), options);
  }
  for (const char* mode : {"symmetric", "smooth"}) {
    check({128, 128}, dtype_of<std::uint16_t>(), {{"wavelet", "rbio3.1"}, {"mode", mode}});
    check({128, 128}, dtype_of<std::uint16_t>(), {{"wavelet", "sym8"}, {"mode", mode}});
  }
  check({40, 40}, dtype_of<std::uint16_t>(), {{"dec-lo", "0.7071,0.7071"}});
}

TEST_CASE("dmey is inverted exactly, unless --inexact asks for its filters alone") {
  Random random(39);
  const Array signal = random_array(random, {500});
  const TransformOutput bands = on_omp("dwt", {signal.tensor()}, {{"wavelet", "dmey"}});
  CHECK(max_difference(on_omp("idwt", bands.as_input()).array, signal) < 1e-9);
  CHECK(max_difference(on_omp("idwt", bands.as_input(), {{"inexact", true}}).array, signal) > 0.1);
  CHECK(max_difference(
            on_omp("denoise", {signal.tensor()}, {{"wavelet", "dmey"}, {"sigma", 0}}).array,
            signal) < 1e-9);
}

TEST_CASE("integers that float64 cannot give back are refused") {
  Array stamps({4});
  stamps.values[2] = 1.7e18;
  const TypedArray typed(stamps, dtype_of<std::int64_t>());
  CHECK(message_of<InputError>([&] { (void)on_omp("dwt", {typed.tensor()}); }) ==
        Containing{"exactly; give --precision float64"});
}

TEST_CASE("an axis that may count channels is not guessed") {
  const auto refusal = [](const char* operation, const Shape& shape) {
    return message_of<InputError>([&] { (void)on_omp(operation, {Array(shape).tensor()}); });
  };
  for (const char* operation : {"dwt", "denoise"}) {
    CHECK(refusal(operation, {20, 9, 3}) == Containing{"--axes 0,1 if it does, or --axes 0,1,2"});
    CHECK(refusal(operation, {3, 20, 20}) == Containing{"--axes 1,2 if it does"});
    CHECK(refusal(operation, {100, 2}) == Containing{"--axes 0 if it does"});
    CHECK_NOTHROW((void)on_omp(operation, {Array({6, 20, 5}).tensor()}));
  }
}

TEST_CASE("attributes that the operations do not know are passed on") {
  Random random(38);
  const Array signal = random_array(random, {16});
  const Data input{.tensor = signal.tensor(), .attributes = {{"origin", "camera"}}};
  CHECK(on_omp("denoise", input).attributes == input.attributes);
  for (const char* form : {"output", "packed"}) {
    TransformOutput bands = on_omp("dwt", input, {}, form);
    bands.attributes.emplace_back("editor", "me");
    CHECK(on_omp("idwt", bands.as_input()).attributes ==
          Options{{"origin", "camera"}, {"editor", "me"}});
  }
}

TEST_CASE("denoise leaves alone what has no noise to measure") {
  Array flat({9, 9});
  for (const double value : {0.0, 7.0, std::nan("")}) {
    std::ranges::fill(flat.values, value);
    CHECK(max_difference(on_omp("denoise", {flat.tensor()}).array, flat) < 1e-12);
  }
}
