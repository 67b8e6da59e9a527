// How `auto` chooses a backend by the size of the job, and passes over GPUs that it cannot have.
#include <cstdlib>

#include "check/support/runner.hpp"
#include "check/support/thread_ranks.hpp"
#include "support/emulated_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// What a device would save on one thread, by the operation's estimate.
double saving_of(const std::string& operation, const std::map<std::string, Data>& inputs) {
  const Work work = registry_with_emulator().estimate(operation, {}, inputs);
  const PluginIndex& index = registry_with_emulator().find("emulated")->library().index();
  return work.core_seconds - work.bytes * index.seconds_per_byte;
}

Tensor shaped(weft_dtype dtype, const std::vector<Index>& shape) {
  static const std::byte never_read{};
  return {&never_read, dtype, shape};
}

struct SizedJobs : EmulatedFixture {
  SizedJobs() {
    save(random_picture(random, 32, 32), folder / "a1.png");
    for (const char* copy : {"a2.png", "a3.png", "a4.png"})
      std::filesystem::copy(folder / "a1.png", folder / copy);
  }

  /// Starting the emulator then costs as much as it saves on that many runs of `denoise`.
  [[nodiscard]] Words start_costs(double runs) const {
    const Packed picture(load(folder / "a1.png"));
    const Data input{.tensor = picture.tensor(), .attributes = {{"channel-axis", 2}}};
    return {concat("WEFT_START_SECONDS=", runs * saving_of("denoise", {{"input", input}}))};
  }

  std::string denoise = "denoise --sigma 9 -c 1 -i a1.png -o o.png ";
};

}  // namespace

TEST_SUITE_BEGIN("placement");

TEST_CASE("with the usual overhead, only large jobs go to a GPU") {
  const auto backend_for = [](const char* operation, const Options& options,
                              const std::map<std::string, Data>& inputs) {
    const Work work = registry_with_emulator().estimate(operation, options, inputs);
    return registry_with_emulator().place(operation, {.threads = 2, .work = work}).backend;
  };
  const auto blend_of = [](Index side) {
    const Data picture{shaped(dtype_of<std::uint8_t>(), {side, side, 3})};
    return std::map<std::string, Data>{{"source", picture}, {"target", picture}};
  };
  CHECK(backend_for("poisson", {}, blend_of(1000)) == "omp");
  CHECK(backend_for("poisson", {}, blend_of(4000)) == "emulated");
  CHECK(backend_for("poisson", {{"method", "equ"}, {"iterations", 5000}}, blend_of(1000)) ==
        "emulated");
  CHECK(backend_for("flip", {{"resolution", "16,16,16"}}, {}) == "omp");
  CHECK(backend_for("flip", {{"resolution", "64,64,64"}}, {}) == "emulated");

  // The transfers of a single transform take longer than the CPU does, whatever its size.
  const Data image{shaped(dtype_of<float>(), {4096, 4096})};
  const Data huge{shaped(dtype_of<float>(), {65536, 65536})};
  CHECK(backend_for("dwt", {}, {{"input", huge}}) == "omp");
  CHECK(backend_for("idwt", {}, {{"packed", huge}}) == "omp");
  CHECK(backend_for("denoise", {}, {{"input", image}}) == "omp");
  CHECK(backend_for("denoise", {{"shifts", 7}}, {{"input", image}}) == "emulated");
}

TEST_CASE("an operation with no estimate, or with no other backend, goes by the ranks") {
  CHECK(backend_of(*registry_with_emulator().create("_primitives")) == "emulated");
  CHECK(backend_of(*Registry({paths::emulated}).create("dwt")) == "emulated");
  CHECK(backend_of(*registry_with_emulator().create("dwt", {}, {.device = 1})) == "emulated");
}

TEST_CASE("an operation with the default placement moves at the first run that pays for it") {
  std::vector<float> samples(std::size_t{64} * 64);
  for (Random random(5); float& sample : samples) sample = static_cast<float>(random.real());
  const Tensor large(samples.data(), {64, 64});
  const Tensor small(samples.data(), {16, 16});
  const ScopedVariable cost("WEFT_START_SECONDS",
                            concat(saving_of("denoise", {{"input", {large}}}) / 2));

  const auto denoise = registry_with_emulator().create<Transform>("denoise", {}, {.threads = 1});
  Tensor& input = denoise->port("input");
  input = small;
  denoise->run();
  CHECK(backend_of(*denoise) == "omp");
  CHECK(denoise->device_usage().metrics.empty());
  const KeptData on_cpu = keep(*denoise, "output");

  input = large;
  denoise->run();
  CHECK(backend_of(*denoise) == "emulated");
  CHECK(denoise->device_usage().metric("bytes_to_device") >= 4 * 64 * 64);

  input = small;  // The start has been paid for.
  denoise->run();
  CHECK(backend_of(*denoise) == "emulated");
  CHECK(denoise->port("output").data<float>()[77] ==
        doctest::Approx(on_cpu.tensor.data<float>()[77]));
}

TEST_CASE("ranks that would choose differently take the same backend") {
  std::array<std::string, 2> backends;
  on_ranks(2, [&](const std::shared_ptr<Communicator>& ranks) {
    const Work work{.core_seconds = ranks->rank() == 0 ? 1e6 : 0};
    backends[ranks->rank()] = registry_with_emulator()
                                  .place_together("flip", {.communicator = ranks, .work = work})
                                  .backend;
  });
  CHECK(join(backends) == "omp, omp");
}

TEST_CASE_FIXTURE(SizedJobs, "a small job loads no GPU's backend") {
  write_scene();
  for (const std::string& job : {usual + "-o o.png", denoise, std::string("run scene.toml")}) {
    const Outcome outcome = emulate(job, {"LD_DEBUG=files"});
    CAPTURE(job);
    CHECK(outcome.out == Containing{" on omp"});
    CHECK(outcome.err == Containing{"libbackend_omp"});
    for (const std::string gpu : {"emulated", "cuda", "hip"})
      CHECK(outcome.err.find("libbackend_" + gpu) == std::string::npos);
  }
}

TEST_CASE_FIXTURE(SizedJobs, "repeats, the files of a batch and the steps of a pipeline add up") {
  const Words cost = start_costs(2.5);
  CHECK(backends_of(denoise + "--repeat 2", cost) == "omp");
  CHECK(backends_of(denoise + "--repeat 3", cost) == "emulated");
  CHECK(backends_of("denoise --sigma 9 -c 1 -i a[12].png -o b/{name}.png", cost) == "omp omp");
  CHECK(backends_of("denoise --sigma 9 -c 1 -i a[123].png -o b/{name}.png", cost) ==
        "emulated emulated emulated");
  CHECK(backends_of("denoise --sigma 9 -c 2 -i a?.png -o b/{name}.png", start_costs(1)) ==
        "emulated emulated emulated emulated");

  const auto step = [](const char* name, const char* rest) {
    return concat("[[step]]\noperation = 'denoise'\nsigma = 9\nname = '", name, "'\n", rest, '\n');
  };
  const std::string first = "threads = 1\n" + step("one", "input = 'a1.png'");
  const std::string last = step("last", "input = '@one'\noutput = 'o.png'");
  write_text(folder / "job.toml", first + last);
  CHECK(backends_of("run job.toml", cost) == "omp omp");
  CHECK(backends_of("run job.toml --set last.backend=emulated", cost) == "emulated emulated");
  write_text(folder / "job.toml", first + last + step("more", "input = 'o.png'\noutput = 'p.png'"));
  CHECK(backends_of("run job.toml", cost) == "emulated emulated emulated");
  CHECK(emulate(denoise, {"WEFT_START_SECONDS=soon"}).err == Containing{"must be a number"});
}

TEST_CASE_FIXTURE(SizedJobs, "a step reads what an earlier step has written, not what was sized") {
  write_text(folder / "job.toml",
             "[[step]]\noperation = 'denoise'\ninput = 't.png'\noutput = 'a2.png'\n"
             "[[step]]\noperation = 'dwt'\ninput = 'a2.png'\noutput = 'piped.npy'\n");
  CHECK(backends_of("run job.toml") == "omp omp");
  succeed("dwt -i a2.png -o alone.npy");
  CHECK(read_text(folder / "piped.npy") == read_text(folder / "alone.npy"));
}

TEST_CASE_FIXTURE(SizedJobs, "a GPU that cannot be had is passed over, and is an error by name") {
  struct Fault {
    std::string state, capability, cause;
  };
  for (const auto& [state, capability, cause] : std::vector<Fault>{
           {"taken", "75", "is in exclusive mode, and another process has it; try again later"},
           {"prohibited", "75", "is in the compute mode 'prohibited'; have an administrator"},
           {"unloadable", "75", "cannot load this build's code (no kernel image is available); "},
           {"guarded", "90",
            "needs a driver for CUDA 13.0 to compile this build's PTX, and the "}}) {
    CAPTURE(state);
    const auto beside = [&](const std::string& second_state, const std::string& second_capability) {
      return Words{"WEFT_START_SECONDS=0", "WEFT_EMULATED_DRIVER=12080",
                   concat("WEFT_EMULATED_STATES=", state, ' ', second_state),
                   concat("WEFT_EMULATED_CAPABILITIES=", capability, ' ', second_capability)};
    };
    const Words first = beside("exclusive", "75");
    const Words both = beside(state, capability);
    const std::string dwt = "dwt -i m.png -o o.npy ";
    CHECK(backends_of(dwt, first) == "emulated");

    const Outcome passed_over = emulate(dwt, both);
    CHECK(passed_over.status == 0);
    CHECK(passed_over.out.find(" on emulated") == std::string::npos);
    CHECK(passed_over.err == Containing{"'emulated' is passed over"});

    for (const Outcome& refused :
         {emulate(dwt + "-b emulated", both), emulate(dwt + "--device 0", first)}) {
      CHECK(refused.status == 1);
      CHECK(refused.err == Containing{"device 0 " + cause});
      CHECK(std::ranges::count(refused.err, '\n') == 1);
    }
    if (state != "unloadable")  // That shows only in a context, which the doctor does not need.
      CHECK(emulate("doctor", first).out == Containing{"passed over: it " + cause});
  }
}

TEST_CASE_FIXTURE(SizedJobs, "only the GPU that a job uses gets a context") {
  const auto with = [](const std::string& states) {
    return Words{"WEFT_START_SECONDS=0", "WEFT_EMULATED_STATES=" + states};
  };
  CHECK(backends_of(denoise, with("free guarded")) == "emulated");
  CHECK(backends_of(denoise + "--device 1", with("guarded free")) == "emulated");
  CHECK(emulate("doctor", with("guarded guarded")).out == Containing{"emulated: usable"});
  CHECK(emulate(denoise, with("guarded free")).status != 0);  // The guard works.
}
