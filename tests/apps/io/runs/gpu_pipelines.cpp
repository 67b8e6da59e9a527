// What passes between the steps of a pipeline stays on the GPU where it can.
#include <weft/io/files.hpp>

#include <limits>

#include "support/emulated_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct GpuPipeline : EmulatedFixture {
  static constexpr int picture_bytes = 64 * 64 * 3;
  static constexpr int float_bytes = 4 * picture_bytes;
  static constexpr int few_bytes = 256;
  static constexpr int ramp_samples = 80 * 80;  // More than one block rounds them.

  GpuPipeline() {
    save(random_picture(random, 64, 64), folder / "in.png");
    save(random_picture(random, 12, 10, 1), folder / "grey.png");
  }

  static std::string step(const char* operation, const std::string& keys) {
    return concat("[[step]]\noperation = '", operation, "'\n", keys, '\n');
  }

  /// Runs the steps on the emulator, and checks that `result` is what the CPU makes.
  void run_steps(const std::string& config, const std::string& flags = "",
                 const std::string& result = "o.npy") {
    write_text(folder / "job.toml", config);
    CHECK(emulate("run job.toml -b serial").status == 0);
    const std::string expected = read_text(folder / result);
    std::filesystem::remove(folder / result);
    runs = report_of("run job.toml -b emulated " + flags)["runs"];
    CHECK((read_text(folder / result) == expected));
  }

  /// Checks that the emulator refuses the steps as the CPU does, and returns the message.
  [[nodiscard]] std::string refuse_steps(const std::string& config) const {
    write_text(folder / "job.toml", config);
    const Outcome outcome = emulate("run job.toml -b emulated");
    CHECK(outcome.status == 2);
    CHECK(outcome.err == emulate("run job.toml -b serial").err);
    return outcome.err;
  }

  /// Steps that pass a grey ramp from `low` to `high` through dwt and idwt, to be a blend's target.
  /// The ramp has `corner` as its last sample.
  [[nodiscard]] std::string ramp_as_target(float low, float high, float corner,
                                           const std::string& idwt_keys,
                                           const std::string& poisson_keys = "") const {
    std::vector<float> ramp(ramp_samples, corner);
    for (int i = 0; i + 1 < ramp_samples; ++i)
      ramp[i] = low + (high - low) * static_cast<float>(i) / (ramp_samples - 2);
    io::write(folder / "ramp.npy", PortKind::array, {Tensor(ramp.data(), {80, 80})});
    return step("dwt", "input = 'ramp.npy'\nwavelet = 'haar'\nlevels = 1\nspread-nans = true") +
           step("idwt", "input = '@dwt'\n" + idwt_keys) +
           step("poisson",
                "source = 'grey.png'\ntarget = '@idwt'\noutput = 'o.npy'\n" + poisson_keys);
  }

  [[nodiscard]] int uploads(int step) const { return runs[step]["metrics"]["bytes_to_device"]; }
  [[nodiscard]] int downloads(int step) const { return runs[step]["metrics"]["bytes_to_host"]; }

  std::string dwt = step("dwt", "input = 'in.png'\nlevels = 3");
  std::string idwt = step("idwt", "input = '@dwt'\noutput = 'o.npy'");
  nlohmann::json runs;
};

}  // namespace

TEST_SUITE_BEGIN("gpu");

TEST_CASE_FIXTURE(GpuPipeline, "of dwt and idwt, only the last output comes back") {
  for (const char* flags : {"", "--repeat 2"}) {
    run_steps(dwt + idwt, flags);
    CHECK(uploads(0) < picture_bytes + few_bytes);
    CHECK(downloads(0) == 0);
    CHECK(uploads(1) < few_bytes);
    CHECK(downloads(1) == float_bytes);
  }
}

TEST_CASE_FIXTURE(GpuPipeline, "an output that is also written comes back once, and stays too") {
  for (const std::string file : {"c.npz", "c.npy"}) {
    CAPTURE(file);
    run_steps(concat(dwt, "output = '", file, "'\n", idwt), "", file);
    CHECK(downloads(0) == float_bytes);
    CHECK(uploads(1) < few_bytes);
  }
}

TEST_CASE_FIXTURE(GpuPipeline, "readers on other backends and devices share one download") {
  const auto other = [](const char* name) {
    return step("idwt", concat("name = '", name, "'\ninput = '@dwt'\noutput = '", name, ".npy'"));
  };
  run_steps(dwt + other("cpu") + idwt + other("second"),
            "--set cpu.backend=omp --set second.device=1");
  CHECK(downloads(0) == float_bytes);
  CHECK(uploads(2) < few_bytes);
  CHECK(uploads(3) >= float_bytes);
  for (const char* file : {"cpu.npy", "second.npy"})
    CHECK((read_text(folder / file) == read_text(folder / "o.npy")));
}

TEST_CASE_FIXTURE(GpuPipeline, "the result of denoise goes straight into dwt, in a batch too") {
  const std::string denoise = "method = 'visu'\nsigma = 9\nprecision = 'float32'\ninput = ";
  run_steps(step("denoise", denoise + "'in.png'") +
            step("dwt", "input = '@denoise'\noutput = 'o.npy'"));
  CHECK(downloads(0) < few_bytes);
  CHECK(uploads(1) < few_bytes);
  CHECK(downloads(1) == float_bytes);

  std::filesystem::copy(folder / "in.png", folder / "in2.png");
  save(random_picture(random, 64, 64), folder / "in3.png");
  for (const char* threads : {"-c 1", "-c 2"}) {
    run_steps(step("denoise", denoise + "'in*.png'") +
                  step("dwt", "input = '@denoise'\noutput = '{name}.npy'"),
              threads, "in3.npy");
    CHECK(uploads(5) < few_bytes);
  }
}

TEST_CASE_FIXTURE(GpuPipeline, "a batch may mix depths and channels, whose memory differs") {
  save(random_picture(random, 33, 29, 1, 16), folder / "mixed1.png");
  save(random_picture(random, 33, 29), folder / "mixed2.png");
  save(random_picture(random, 33, 29, 4, 16), folder / "mixed3.png");
  save(random_picture(random, 33, 29, 1), folder / "mixed4.png");
  const std::string steps =
      step("dwt", "input = 'mixed?.png'") + step("idwt", "input = '@dwt'") +
      step("poisson",
           "source = 'grey.png'\ntarget = '@idwt'\nat = [8, 8]\noutput = 'o/{name}.png'");
  for (const char* threads : {"-c 1", "-c 2"}) run_steps(steps, threads, "o/mixed4.png");
}

TEST_CASE_FIXTURE(GpuPipeline, "of several NaNs, a GPU names the one that a CPU does") {
  std::vector<float> samples(ramp_samples, 0.5F);
  for (const int x : {5, 6, 7, 8}) samples[7 * 80 + x] = std::numeric_limits<float>::quiet_NaN();
  io::write(folder / "holes.npy", PortKind::array, {Tensor(samples.data(), {80, 80})});
  const std::string keys =
      "source = 'grey.png'\ntarget = 'holes.npy'\nat = [3, 3]\noutput = 'o.npy'";
  CHECK(refuse_steps(step("poisson", keys)) == Containing{"at 8,7"});
}

TEST_CASE_FIXTURE(GpuPipeline, "an array is rounded into a picture on the device") {
  save(random_picture(random, 64, 64, 3, 16), folder / "deep.png");
  const auto blend_into = [](const std::string& target) {
    return step("poisson", "source = 'grey.png'\noutput = 'o.png'\ntarget = '" + target + "'");
  };
  for (const std::string file : {"in.png", "deep.png"}) {
    for (const std::string precision : {"float32", "float64"}) {
      CAPTURE(file);
      CAPTURE(precision);
      run_steps(step("dwt", concat("input = '", file, "'\nprecision = '", precision, "'")) +
                    step("idwt", "input = '@dwt'") + blend_into("@idwt"),
                "", "o.png");
      CHECK(downloads(0) + downloads(1) < few_bytes);
    }
  }

  // Samples of 10 bits are stretched over 16.
  std::string pgm = "P2 64 64 1023\n";
  for (int i = 0; i < 64 * 64; ++i) pgm += concat(i % 1024, ' ');
  write_text(folder / "ten.pgm", pgm);
  run_steps(step("dwt", "input = 'ten.pgm'") + step("idwt", "input = '@dwt'") + blend_into("@idwt"),
            "", "o.png");
  CHECK(downloads(1) < few_bytes);

  run_steps(
      step("denoise", "input = 'in.png'\nmethod = 'visu'\nsigma = 9") + blend_into("@denoise"), "",
      "o.png");
  CHECK(downloads(0) < few_bytes);
}

TEST_CASE_FIXTURE(GpuPipeline, "a device clips a slight overshoot, and leaves more to the host") {
  const std::string as_bytes = "integers = 'uint8'";
  run_steps(ramp_as_target(-8, 263, 300, as_bytes));
  CHECK(downloads(1) < few_bytes);

  // One sample is far out, and then many are a little.
  CHECK(refuse_steps(ramp_as_target(0, 255, 400, as_bytes)) == Containing{"to 400"});
  CHECK(refuse_steps(ramp_as_target(-60, 255, 0, as_bytes)) == Containing{"from -60"});

  run_steps(ramp_as_target(0, 255, std::numeric_limits<float>::quiet_NaN(), as_bytes));
  CHECK(downloads(1) >= 4 * ramp_samples);
}

TEST_CASE_FIXTURE(GpuPipeline, "floats become a picture on the device, which checks their scale") {
  for (const float corner : {1.0F, std::numeric_limits<float>::infinity()}) {
    run_steps(ramp_as_target(-0.25, 2, corner, ""));
    CHECK(downloads(1) < few_bytes);
  }
  CHECK(refuse_steps(ramp_as_target(3, 200, 255, "")) == Containing{"to 255"});
  CHECK(refuse_steps(ramp_as_target(-9, -2, -4, "")) == Containing{"from -9"});

  // The host brings floats from another scale.
  run_steps(ramp_as_target(3, 200, 255, "", "range = [0, 255]"));
  CHECK(downloads(1) >= 4 * ramp_samples);
}

TEST_CASE_FIXTURE(GpuPipeline, "a blend stays on the device as a target, a source or an array") {
  save(random_picture(random, 12, 10), folder / "patch.png");
  const std::string first = step("poisson", "source = 'patch.png'\ntarget = 'in.png'\nat = [9, 9]");
  const auto second = [](const std::string& keys) {
    return step("poisson", "name = 'second'\noutput = 'o.png'\n" + keys);
  };
  // Small kernels upload their parameters too, so this compares with a step on another device.
  const auto uploads_spared = [&] {
    const nlohmann::json apart =
        report_of("run job.toml -b emulated --set second.device=1")["runs"];
    return apart[1]["metrics"]["bytes_to_device"].get<int>() - uploads(1);
  };
  run_steps(first + second("source = 'patch.png'\ntarget = '@poisson'\nat = [15, 12]"), "",
            "o.png");
  CHECK(downloads(0) < few_bytes);
  CHECK(uploads_spared() == picture_bytes);
  CHECK(downloads(1) < picture_bytes + few_bytes);

  save(random_picture(random, 70, 70), folder / "big.png");
  const std::string as_source = second("source = '@poisson'\ntarget = 'big.png'\nat = [3, 3]");
  run_steps(first + as_source, "", "o.png");
  CHECK(downloads(0) < few_bytes);
  CHECK(uploads_spared() == picture_bytes);

  run_steps(first + step("dwt", "input = '@poisson'\nlevels = 3\noutput = 'o.npy'"));
  CHECK(downloads(0) < few_bytes);
  CHECK(uploads(1) < few_bytes);

  // The host looks for transparent pixels in the rows of the patch, or in all of a source.
  Raster with_holes = random_picture(random, 64, 64, 4);
  for (Index i = 0; i < 64; ++i) with_holes(i, i, 3) = 0;
  save(with_holes, folder / "in.png");
  run_steps(first + second("source = 'patch.png'\ntarget = '@poisson'\nat = [15, 12]"), "",
            "o.png");
  CHECK(downloads(0) < few_bytes);
  CHECK(downloads(1) < 4 * 64 * (64 + 12) + few_bytes);
  run_steps(first + as_source, "", "o.png");
  CHECK(downloads(0) < few_bytes);

  save(random_picture(random, 64, 64, 3, 32), folder / "in.tif");
  run_steps(step("poisson", "source = 'patch.png'\ntarget = 'in.tif'") + as_source, "", "o.png");
  CHECK(downloads(0) < 3 * few_bytes);  // Floats take more iterations, and a survey of each row.
}
