// The programs under mpiexec. `weft check` covers the results on more shapes.
#include <nlohmann/json.hpp>

#include <sched.h>
#include <csignal>
#include <fstream>

#include "check/support/runner.hpp"
#include "files/files.hpp"
#include "formats/numpy/npy.hpp"
#include "support/paths.hpp"
#include "support/training.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// How mpiexec starts the ranks.
struct Ranks {
  int count;
  Words options{};  ///< For mpiexec.
  Words wrapper{};  ///< A command that each rank runs, with the program as its next argument.
};

/// Starts a shell command that only one rank runs. mpiexec's own way to give ranks different
/// commands, a colon, crashes Debian 13's mpiexec.
std::string if_rank(int rank) {
  return concat("[ ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} = ", rank, " ] && ");
}

bool is_open_mpi() { return paths::mpiexec.find("--mca") != std::string::npos; }

std::string fake_nccl() { return paths::build + "/tests/fake_nccl"; }

int occurrences(const std::string& text, const std::string& word) {
  int count = 0;
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

struct MpiFixture : TrainingFixture {
  MpiFixture() { usual += "-o o.png "; }

  /// The outcome's `err` holds only what the ranks wrote. mpiexec adds remarks of its own when a
  /// job fails, some of them only now and then, and none of its options stops them all.
  [[nodiscard]] Outcome launch(const Ranks& ranks, const std::string& line) const {
    const Scratch streams;
    const Words launcher = words(concat(paths::mpiexec, " -np ", ranks.count)) + ranks.options;
    const Words redirect{"sh", "-c", R"(exec "$@" 2>> "$0")", streams / "err"};
    Outcome outcome =
        Process(launcher + redirect + ranks.wrapper + Words{program} + words(line), folder.path())
            .wait(90);
    INFO("mpiexec wrote: ", outcome.err);
    CHECK_FALSE(outcome.timed_out);
    REQUIRE(std::filesystem::exists(streams / "err"));
    outcome.err = read_text(streams / "err");
    return outcome;
  }

  [[nodiscard]] Outcome launch(int ranks, const std::string& line) const {
    return launch(Ranks{ranks}, line);
  }

  /// Two ranks that run `line`, and a third that runs the line given to `launch`.
  [[nodiscard]] static Ranks two_ranks_with(const std::string& line) {
    return {.count = 3,
            .wrapper = {"sh", "-c", if_rank(2) + R"(exec "$@"; set -f; exec "$1" $0)", line}};
  }

  /// Runs a scenario of mpi_host/host.c, and checks that each rank left MPI with nothing pending.
  Outcome host(int ranks, const std::string& line, const Words& variables = {}) {
    program = "env";
    Outcome outcome =
        launch(ranks, concat(join(variables, " "), ' ', paths::build, "/bin/weft-mpi-host ",
                             paths::plugins, "/libbackend_mpi.so ", line));
    INFO(line, " on ", ranks, " ranks\n", outcome.err);
    CHECK(outcome.status == 0);
    CHECK(occurrences(outcome.out, "audited") == ranks);
    return outcome;
  }

  /// Checks that the job ends with one message and touches no file. Returns the message.
  [[nodiscard]] std::string failure(const Ranks& ranks, const std::string& line,
                                    int status = 2) const {
    const std::string before = folder.snapshot();
    const Outcome outcome = launch(ranks, line);
    INFO(line, "\n", outcome.err);
    CHECK(outcome.status == status);
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
    CHECK(folder.snapshot() == before);
    return outcome.err;
  }
};

}  // namespace

TEST_SUITE_BEGIN("mpi");

TEST_CASE_FIXTURE(MpiFixture,
                  "one to five ranks write the single process's picture, and speak once") {
  for (int ranks = 1; ranks <= 5; ++ranks) {
    const std::string method = std::array{"multigrid", "equ", "grid"}.at(ranks % 3);
    const bool sweeps = method != "multigrid";
    const Outcome outcome = launch(
        ranks, concat(usual, "-b mpi --report r.json --method ", method, sweeps ? " -n 9" : ""));
    CHECK(outcome.status == 0);
    CHECK(std::ranges::count(outcome.out, '\n') == 2);
    CHECK(std::ranges::count(outcome.err, '\n') == (sweeps ? 1 : 0));  // That -n is too few.
    Options options{{"method", method}};
    if (sweeps) options.emplace_back("iterations", 9);
    CHECK(load(folder / "o.png") == run(blend, options).picture);
    const auto report = nlohmann::json::parse(read_text(folder / "r.json"));
    CHECK(report["ranks"] == ranks);
    CHECK(report["backend"] == "mpi+omp");
  }
}

TEST_CASE_FIXTURE(MpiFixture, "more ranks than rows, a config, and no mpiexec at all") {
  blend = random_blend(random, "noise", 30, 2);
  save_inputs();
  write_text(folder / "a.toml",
             "operation='poisson'\nbackend='mpi+serial'\nsource='s.png'\nmask='m.png'\ntarget='t."
             "png'\noutput='o.png'");
  CHECK(launch(4, "run a.toml").out == Containing{"on mpi+serial, 4 ranks of 1 thread"});
  CHECK(load(folder / "o.png") == run(blend).picture);
  CHECK(succeed("run a.toml -b mpi+openmp") == Containing{"on mpi+omp"});
}

TEST_CASE_FIXTURE(MpiFixture, "ranks share the machine's cores, unless they are told how") {
  const auto threads_of = [&](int ranks, const std::string& flags = "") {
    CHECK(launch(ranks, usual + "-b mpi+omp --report r.json " + flags).status == 0);
    return nlohmann::json::parse(read_text(folder / "r.json"))["threads"].get<int>();
  };
  const int cores = registry().place("poisson", {.backend = "omp"}).threads;
  CHECK(threads_of(1) == cores);
  CHECK(threads_of(2) == std::max(1, cores / 2));
  CHECK(threads_of(2, "-c 3") == 3);
}

TEST_CASE_FIXTURE(MpiFixture, "Open MPI's default binding is undone, and no other" *
                                  doctest::skip(!is_open_mpi())) {
  const int cores = registry().place("poisson", {.backend = "omp"}).threads;
  const std::string line = concat(usual, "-b mpi+omp --report r.json");
  const auto threads = [&] {
    return nlohmann::json::parse(read_text(folder / "r.json"))["threads"].get<int>();
  };
  CHECK(launch({.count = 1, .wrapper = {"sh", "-c", R"("$0" "$@"; exit)"}}, line).status == 0);
  CHECK(threads() == cores);
  CHECK(launch({.count = 1, .options = {"--map-by", "ppr:1:node"}}, line).status == 0);
  CHECK(threads() == cores);
  CHECK(launch({.count = 1, .options = {"--bind-to", "hwthread"}}, line).status == 0);
  CHECK(threads() == 1);

  // A shell under the name of Open MPI 5's launcher, which binds one rank as that does.
  std::filesystem::create_symlink("/bin/sh", folder / "prterun");
  write_text(folder / "bind", concat("PRTE_LAUNCHED=1 OMPI_COMM_WORLD_RANK=0 OMPI_COMMAND=weft "
                                     "OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 "
                                     "OMPI_MCA_btl=self taskset -c ",
                                     sched_getcpu(), ' ', program, ' ', line, "; exit"));
  const auto threads_under = [&](const std::string& flags) {
    CHECK(Process(words("./prterun bind " + flags), folder.path()).wait(90).status == 0);
    return threads();
  };
  CHECK(threads_under("-np 1 --map-by node bin/weft --cpu 1") == cores);
  CHECK(threads_under("-np 1 --map-by node:PE=1 weft") == 1);
  CHECK(threads_under("--bindto core weft") == 1);
}

TEST_CASE_FIXTURE(MpiFixture, "long messages arrive whole, and nothing is pending when MPI ends") {
  CHECK(host(2, "weft healthy").err == "");
  CHECK(host(3, "funneled healthy").err == "");
  CHECK(host(5, "funneled healthy").err == "");
}

TEST_CASE_FIXTURE(MpiFixture, "after a failure, MPI has let go of the caller's memory") {
  host(3, "funneled fail_before_exchange");
  host(3, "weft fail_during_exchange");
  host(3, "funneled fail_in_sum");
  host(3, "weft fail_everywhere");
}

TEST_CASE_FIXTURE(MpiFixture, "the thread level that MPI granted is kept to") {
  CHECK(host(2, "weft other_thread").out == Containing{"allowed"});
  CHECK(host(2, "funneled other_thread").out == Containing{"only from the thread that started it"});
  CHECK(occurrences(host(2, "single other_thread").err, "only MPI_THREAD_SINGLE") == 1);
}

TEST_CASE_FIXTURE(MpiFixture, "NCCL adds only where each rank has a GPU of its own" *
                                  doctest::skip(!std::filesystem::exists(fake_nccl()))) {
  const Words stand_in{"LD_LIBRARY_PATH=" + fake_nccl()};
  CHECK(occurrences(host(3, "weft nccl", stand_in).out, "destroyed") == 3);
  CHECK(occurrences(host(2, "weft nccl", stand_in + Words{"WEFT_NO_NCCL=1"}).out, "destroyed") ==
        0);
  CHECK(occurrences(host(3, "funneled fail_before_nccl", stand_in).out, "aborted") == 3);
}

TEST_CASE_FIXTURE(MpiFixture, "a mistake that all ranks meet is reported once") {
  const Ranks three{3};
  write_text(folder / "bad.toml", "operation = ");
  CHECK(failure(three, usual + "-b mpi --gradiant max") == Containing{"did you mean"});
  CHECK(failure(three, usual + "-b mpi+abacus") == Containing{"no backend 'abacus'"});
  CHECK(failure(three, usual + "-b mpi --at 900,0") == Containing{"wholly outside"});
  CHECK(failure(three, "run bad.toml -b mpi") == Containing{"bad.toml:1"});
  CHECK(failure(three, usual + "-b mpi -c") == Containing{"--threads"});
  CHECK(failure(three, usual + "--report --repeat 2 -b mpi") == Containing{"needs a value"});
  CHECK(failure(three, usual + "-b mpi --set gradient") == Containing{"KEY=VALUE"});
  CHECK(refusal(usual + "-b omp+serial") == Containing{"does not join processes"});
}

TEST_CASE_FIXTURE(MpiFixture, "a failure on one rank ends all of them") {
  const std::string line = usual + "-b mpi --report new/r.json ";
  const Ranks two_sound = two_ranks_with(line);
  CHECK(failure(two_sound, line + "-t gone.png") == Containing{"rank 2: cannot read 'gone.png'"});
  CHECK(failure(Ranks{3}, line + "-o /proc/o.png") == Containing{"cannot write"});

  // In the middle of a run.
  const Outcome outcome =
      launch(2, "clock -b mpi --fail-at 2 --failing-rank 1 --plugin " + kit_plugin);
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing{"rank 1: an exception"});
  CHECK(outcome.out == "");
}

TEST_CASE_FIXTURE(MpiFixture, "weft-fpie gives the same lines and pictures for any interval") {
  program = paths::build + "/bin/weft-fpie";
  const std::string line = "-s s.png -m m.png -t t.png -o o.png -n 50 -p 20 ";
  const std::string alone = call(line + "-b gcc").out;
  const Raster expected = load(folder / "o.png");
  const Raster snapshot = load(folder / "iter00040.png");
  const auto reports = [](const std::string& out) {
    return out.substr(out.find('#'), out.find("Time") - out.find('#'));
  };
  for (const char* flags : {"-b mpi --mpi-sync-interval 1", "-b mpi+omp --mpi-sync-interval 100"}) {
    std::filesystem::remove(folder / "o.png");
    std::filesystem::remove(folder / "iter00040.png");
    CHECK(reports(launch(3, line + flags).out) == reports(alone));
    CHECK(load(folder / "o.png") == expected);
    CHECK(load(folder / "iter00040.png") == snapshot);
  }
  CHECK(failure(Ranks{3}, line + "-bmpi -n 0") == Containing{"at least 1"});
}

TEST_CASE_FIXTURE(MpiFixture, "ranks that are given different jobs say so, and do nothing") {
  Raster mask = blend.mask.value();
  mask(20, 15) = 255 - mask(20, 15);
  save(mask, folder / "other.png");
  std::string line = usual + "-b mpi ";
  const auto difference = [&](const std::string& flags) {
    return failure(two_ranks_with(line), line + flags);
  };
  CHECK(difference("-m other.png") == Containing{"ranks 0 and 2 differ in the input 'mask'"});
  CHECK(difference("--method grid") == Containing{"the option 'method'"});
  CHECK(difference("--repeat 2") == Containing{"--repeat"});
  CHECK(difference("-o o.npy") == Containing{"formats"});
  CHECK(difference("--help") == Containing{"--help"});
  CHECK(difference("--version") == Containing{"--help"});

  std::filesystem::copy(folder / "m.png", folder / "copy.png");
  CHECK(launch(two_ranks_with(line), line + "-m copy.png -c 1 -b mpi+serial").status == 0);

  program = paths::build + "/bin/weft-fpie";
  line = "-s s.png -m m.png -t t.png -o o.png -n 5 -b mpi ";
  CHECK(difference("-m other.png") == Containing{"differ in the mask"});
  CHECK(difference("-p 2") == Containing{"differ in the option"});
  CHECK(difference("--help") == Containing{"--help"});
}

TEST_CASE_FIXTURE(MpiFixture, "large arrays are compared whole, unless they cannot fit in memory") {
  // A file that is all hole, but for one byte near its middle.
  const auto write_array = [&](const std::string& name, Index bytes, char odd_one) {
    write_text(folder / name, formats::npy_header(dtype_of<std::uint8_t>(), {bytes}));
    std::filesystem::resize_file(folder / name, std::filesystem::file_size(folder / name) + bytes);
    std::fstream(folder / name).seekp(bytes / 2 + 54'321) << odd_one;
  };
  write_array("a.npy", 40 << 20, 'a');
  write_array("b.npy", 40 << 20, 'b');
  const std::string line = "dwt -b mpi -o o.npy -i a.npy ";
  CHECK(launch(two_ranks_with(line), line + "-i b.npy").err == Containing{"differ in the input"});
  write_array("a.npy", Index{1} << 42, 'a');
  CHECK(launch(2, line).err == Containing{"MB are available"});
}

TEST_CASE_FIXTURE(MpiFixture, "ranks write their slabs into the NPY file that one process writes") {
  const Array array = random_array(random, {37, 13});
  formats::OutputFile(folder / "a.npy").write([&](const formats::Sink& sink) {
    formats::encode_npy(array.tensor(), sink);
  });
  const std::string flags = " -w db2 --levels 2";
  succeed("dwt -i a.npy -o c1.npy" + flags);
  succeed("idwt -i c1.npy -o b1.npy --axes 0,1 --shape 37,13" + flags);
  CHECK(launch(3, "dwt -b mpi -i a.npy -o c3.npy" + flags).status == 0);
  CHECK(launch(5, "idwt -b mpi -i c3.npy -o b5.npy --axes 0,1 --shape 37,13" + flags).status == 0);
  CHECK((read_text(folder / "c3.npy") == read_text(folder / "c1.npy")));
  CHECK((read_text(folder / "b5.npy") == read_text(folder / "b1.npy")));
}

// The address sanitizer's own memory would be counted too.
TEST_CASE_FIXTURE(MpiFixture, "no rank holds the whole of an NPY input or output" *
                                  doctest::skip(is_sanitized)) {
  constexpr Index row_kib = 16;
  const auto peak_kib = [&](Index rows) {
    formats::OutputFile(folder / "a.npy").write([&](const formats::Sink& sink) {
      sink(formats::npy_header(dtype_of<float>(), {rows, row_kib * 256}));
      const std::string piece(64 * row_kib * 1024, '\0');
      for (Index row = 0; row < rows; row += 64) sink(piece);
    });
    const Outcome outcome = launch(8, "dwt -b mpi+serial -i a.npy -o o.npy --levels 1");
    CHECK(outcome.status == 0);
    return outcome.peak_kib;
  };
  constexpr Index rows = 8192;
  CHECK(peak_kib(rows) - peak_kib(64) < rows * row_kib / 2);
}

TEST_CASE_FIXTURE(MpiFixture, "ranks share the machine's memory") {
  const auto memory_of = [&](int ranks) {
    CHECK(launch(ranks, "wait -b mpi --report r.json --plugin " + kit_plugin).status == 0);
    return nlohmann::json::parse(read_text(folder / "r.json"))["metrics"]["memory"].get<double>();
  };
  CHECK(memory_of(4) < memory_of(1) / 2);
}

TEST_CASE_FIXTURE(MpiFixture, "weft check says how many ranks it ran on") {
  const std::string line = "check mpi+serial --only closed";
  CHECK(succeed(line) == Containing{"ran on one rank only"});
  CHECK(succeed(line, {"--launcher", paths::mpiexec + " -np 2"}) == Containing{"ran on 2 ranks"});
}

TEST_CASE_FIXTURE(MpiFixture, "doctor keeps mpi apart from what auto tries") {
  CHECK(succeed("doctor") == Containing{"only when named:\n  mpi: usable"});
}

TEST_CASE_FIXTURE(MpiFixture,
                  "three ranks bake the single process's files, and two go on from them") {
  const std::string bake =
      "flip --resolution 10,10,26 --preview-width 40 --write mesh,particles,preview,pressure "
      "--liquid [{sphere={center=[0.6,0.6,1],radius=0.5},velocity=[0,0,9]}] ";
  succeed(bake + "--frames 6 -o alone -b serial");
  CHECK(launch(3, bake + "--frames 3 -o shared -b mpi+serial").status == 0);
  CHECK(launch(2, bake + "--frames 6 -o shared -b mpi+serial --resume").out ==
        Containing{"frames 4 to 6"});
  for (const auto& entry : std::filesystem::directory_iterator(folder / "alone")) {
    CAPTURE(entry.path().filename());
    CHECK((entry.path().extension() == ".csv" || entry.path().filename() == "run.toml" ||
           read_text(entry.path()) == read_text(folder / "shared" / entry.path().filename())));
  }
  CHECK(launch(2, bake + "--frames 1 -o shared -b mpi+serial").err == Containing{"earlier-1"});
  std::filesystem::remove(folder / "shared/mesh_0000.ply");
  CHECK(launch(3, "flip -o shared -b mpi+serial --resume").status == 0);
  CHECK((read_text(folder / "shared/mesh_0000.ply") == read_text(folder / "alone/mesh_0000.ply")));
}

TEST_CASE_FIXTURE(MpiFixture,
                  "ranks train one policy, which other ranks and one process go on with") {
  const std::string line =
      "ppo -e cartpole -o out --environments 128 --batch-size 1024 --hidden 16 --preempt 1 "
      "--report r.json --total-steps ";
  CHECK(launch(2, line + "60000 -b mpi").status == 0);
  CHECK(reported("mean_return") > 60);
  CHECK(launch(3, line + "64096 -b mpi --resume").status == 0);
  CHECK(reported("steps") == 60032 + 4096);
  CHECK(measure(line + "70000 --resume", "mean_return") > 60);
  CHECK(failure(Ranks{3}, "ppo -e pong -o no -b mpi --environments 2") ==
        Containing{"leaves some of the 3 ranks none"});
}

TEST_CASE_FIXTURE(MpiFixture, "ranks learn masked parts from pictures and numbers, and evaluate") {
  const std::string line =
      "ppo -b mpi -e dials -o out --frame-stack 2 --hidden 8 --environments 16 --rollout-steps 8 "
      "--batch-size 64 "
      "--learning-rate 0.03 --max-kl 0.05 --total-steps 4096 --evaluate-every 2048 --report r.json "
      "--plugin " +
      paths::test_plugins + "/libbackend_environments.so";
  CHECK(launch(2, line).status == 0);
  CHECK(reported("best_evaluation_return") == 1);
  CHECK(exists(folder / "out/best-policy.safetensors"));
}

TEST_CASE_FIXTURE(MpiFixture,
                  "a straggler is pre-empted after a quarter of its steps, unless that is off") {
  const auto first_rollout = [&](const std::string& preempt) {
    const std::string line =
        "ppo -b mpi --environments 3 --rollout-steps 8 --total-steps 24 --hidden 4 "
        "--environment-options "
        "delay=0.01,straggling=20000";
    CHECK(launch(3, concat(line, rooms, " -o ", preempt, " --preempt ", preempt)).status == 0);
    const std::string table = read_text(folder / preempt / "progress.csv");
    return std::stoi(table.substr(table.find("\n1,") + 3));
  };
  CHECK(first_rollout("1") == 3 * 8);
  const int preempted = first_rollout("0.6");
  CHECK(preempted >= 2 * 8 + 2);
  CHECK(preempted < 3 * 8);
}

TEST_CASE_FIXTURE(MpiFixture, "ranks pass a step's output on whole, and share out a batch") {
  write_text(folder / "job.toml",
             "[[step]]\noperation = 'denoise'\ninput = 's.png'\n[[step]]\noperation = "
             "'poisson'\nbackend = 'mpi'\n"
             "source = '@denoise'\nmask = 'm.png'\ntarget = 't.png'\noutput = 'ranks.tif'\n");
  CHECK(launch(3, "run job.toml").status == 0);
  succeed("run job.toml -b serial --set poisson.output=one.tif");
  CHECK(load(folder / "ranks.tif") == load(folder / "one.tif"));

  write_text(folder / "n.png", "no picture");
  const Outcome outcome = launch(2, "denoise -b mpi -i ?.png -o clean/{name}.png --report r.json");
  CHECK(outcome.status == 2);
  CHECK(outcome.out == Containing{"3 of 4 files done"});
  CHECK(outcome.err == Containing{"cannot read 'n.png'"});
  CHECK(nlohmann::json::parse(read_text(folder / "r.json"))["runs"].size() == 4);
  CHECK(std::filesystem::exists(folder / "clean/t.png"));
}

TEST_CASE_FIXTURE(MpiFixture, "ranks share a sweep, a time limit and a solver's checkpoint") {
  const std::string plugin = " -b mpi --plugin " + paths::test_plugins + "/libbackend_resumable.so";
  const std::string sweep = "grow -i s.png --set sweep.seed=[1,2,3] --steps 30" + plugin;
  succeed(sweep + " -o alone");
  const Outcome stopped =
      launch(2, sweep + " -o shared --pause 200 --time-limit 3 --report r.json");
  CHECK(stopped.status == 75);
  CHECK(nlohmann::json::parse(read_text(folder / "r.json"))["status"] == "out of time");
  CHECK(launch(2, sweep + " -o shared --resume").out == Containing{"3 of 3 combinations done"});
  CHECK(read_text(folder / "shared/sweep.csv") == read_text(folder / "alone/sweep.csv"));

  const std::string solver = "settle -i s.png" + plugin;
  succeed(solver + " -o alone.npy --steps 12");
  CHECK(launch(3, solver + " -o shared.npy --steps 5").status == 0);
  CHECK(launch(2, solver + " -o shared.npy --steps 12 --resume").out == Containing{"(taken 7)"});
  CHECK(read_text(folder / "shared.npy") == read_text(folder / "alone.npy"));

  write_text(
      folder / "job.toml",
      "[[step]]\noperation = 'ppo'\nenvironment = 'cartpole'\ntotal-steps = 1\noutput = 'run'\n"
      "[[step]]\noperation = 'play'\npolicy = '@ppo.policy'\nepisodes = 1\n");
  CHECK(launch(2, "run job.toml -b mpi").out == Containing{"play on mpi"});
  CHECK(launch(2, "run job.toml -b mpi --resume").out == Containing{"ppo is up to date"});
}

TEST_CASE_FIXTURE(MpiFixture, "a rank that is killed ends the job, and leaves only whole files") {
  const std::string bake =
      "flip -b mpi --resolution 10,10,18 --liquid {box={min=[0,0,0],max=[1,0.6,1]}} --write "
      "particles --checkpoint-every 1 ";
  const Words line = words(bake + "-o out --frames 1000000");
  const Words ranks{"-np", "2", "sh", "-c", if_rank(1) + R"(echo $$ > pid; exec "$0" "$@")"};
  const Process job(words(paths::mpiexec) + ranks + Words{program} + line, folder.path());
  for (int tries = 0; tries < 60'000 && !std::filesystem::exists(folder / "out/particles_0003.ply");
       ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  kill(std::stoi(read_text(folder / "pid")), SIGKILL);
  const Outcome outcome = job.wait(60);
  CHECK_FALSE(outcome.timed_out);
  CHECK(outcome.status != 0);
  const auto size = std::filesystem::file_size(folder / "out/particles_0000.ply");
  for (const auto& entry : std::filesystem::directory_iterator(folder / "out")) {
    if (entry.path().extension() == ".ply") CHECK(entry.file_size() == size);
  }
  CHECK(launch(2, bake + "-o out --frames 1 --resume").out == Containing{"already has frames"});
}
