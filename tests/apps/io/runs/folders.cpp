// A folder that is used again, shared, or resumed: no run loses another's files.
#include <zlib.h>
#include <csignal>
#include <cstring>

#include "support/training.hpp"

using namespace weft;
using namespace weft::test;
namespace fs = std::filesystem;

namespace {

struct UsedFolder : TrainingFixture {
  UsedFolder() {
    write_text(folder / "scene.toml",
               "operation = 'flip'\nresolution = [8, 8, 8]\noutput = 'out'\npreview-width = 16\n"
               "liquid = [{ sphere = { center = [0.5, 0.5, 0.5], radius = 0.3 } }]\n");
  }

  /// The contents of the files directly in a folder, by name.
  [[nodiscard]] std::map<std::string, std::string> contents(const std::string& name) const {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::directory_iterator(folder / name)) {
      if (entry.is_regular_file()) files[entry.path().filename()] = read_text(entry.path());
    }
    return files;
  }

  [[nodiscard]] bool has(const std::string& path) const { return fs::exists(folder / path); }

  /// Checks that it exits with 0, and returns its stderr.
  [[nodiscard]] std::string notes_of(const std::string& line) const {
    const Outcome outcome = call(line);
    INFO(line, "\n", outcome.err);
    CHECK(outcome.status == 0);
    return outcome.err;
  }

  std::string bake = "run scene.toml --frames ";
  std::string train = "ppo -e cartpole --environments 4 --rollout-steps 8 --hidden 4 -o out ";
};

}  // namespace

TEST_SUITE_BEGIN("bake");

TEST_CASE_FIXTURE(UsedFolder, "a new run moves the earlier one's files, and no others") {
  succeed(bake + "3 --write mesh,particles,preview,pressure");
  const auto first = contents("out");
  SUBCASE("as they are listed") {}
  SUBCASE("in a folder with no list") { fs::remove(folder / "out/.weft-files"); }
  const Words own{"notes.txt", "mesh_final.ply", "mesh_0099.ply", "curve.svg",
                  "takes/mesh_0001.ply"};
  for (const std::string& name : own) write_text(folder / "out" / name, "mine");

  CHECK(notes_of(bake + "1 --write mesh --seed 1") == Containing{"now in 'out/earlier-1'"});
  CHECK((contents("out/earlier-1") == first));
  CHECK_FALSE(has("out/mesh_0002.ply"));
  CHECK_FALSE(has("out/preview.apng"));
  for (const std::string& name : own) CHECK(read_text(folder / "out" / name) == "mine");

  CHECK(notes_of(bake + "0") == Containing{"earlier-2"});
  fs::remove_all(folder / "out/earlier-1");
  CHECK(notes_of(bake + "2") == Containing{"earlier-3"});
  succeed(bake + "1 --overwrite");
  CHECK_FALSE(has("out/mesh_0002.ply"));
  CHECK_FALSE(has("out/earlier-4"));
  CHECK(has("out/earlier-3/mesh_0000.ply"));
  for (const std::string& name : own) CHECK(read_text(folder / "out" / name) == "mine");
}

TEST_CASE_FIXTURE(UsedFolder, "a bake and a training run move each other's files aside") {
  bool has_list = true;
  SUBCASE("listed") {}
  SUBCASE("not listed") { has_list = false; }
  succeed(bake + "1");
  const auto baked = contents("out");
  if (!has_list) fs::remove(folder / "out/.weft-files");
  CHECK(refusal(train + "--resume") == Containing{"the checkpoint is from 'flip'"});
  CHECK(notes_of(train + "--total-steps 64") == Containing{"earlier-1"});
  CHECK((contents("out/earlier-1") == baked));
  const auto trained = contents("out");
  if (!has_list) fs::remove(folder / "out/.weft-files");
  CHECK(notes_of(bake + "1") == Containing{"earlier-2"});
  CHECK((contents("out/earlier-2") == trained));
}

TEST_CASE_FIXTURE(UsedFolder, "a file that Weft did not write is never replaced") {
  for (const std::string name : {"frames.csv", "mesh_0001.ply", "checkpoint.safetensors"}) {
    write_text(folder / "out" / name, "frame,label\n0,mine\n");
    CHECK(refusal(bake + "1 --overwrite") == Containing{name + "', which Weft did not write"});
    fs::remove(folder / "out" / name);
  }
  succeed(bake + "1");
  write_text(folder / "out/curve.svg", "mine");
  CHECK(refusal(train) == Containing{"curve.svg"});
  fs::create_symlink("../s.png", folder / "out/preview_0002.png");
  CHECK(refusal(bake + "2 --resume") == Containing{"preview_0002.png"});

  // A name in the list cannot reach outside the folder.
  write_text(folder / "out/.weft-files", read_text(folder / "out/.weft-files") + "../s.png\n");
  write_text(folder / "out/checkpoint.safetensors", "damaged, and still the run's own");
  CHECK(notes_of(bake + "1 --overwrite") == Containing{"earlier-1"});
  CHECK(has("s.png"));
}

TEST_CASE_FIXTURE(UsedFolder, "a user's file is kept even if a stale list names it") {
  succeed(bake + "2");
  write_text(folder / "out/frames.csv", "mine");
  CHECK(refusal(bake + "3 --resume") == Containing{"frames.csv', which Weft did not write"});
  CHECK(notes_of(bake + "1 --overwrite") == Containing{"'frames.csv', are now in 'out/earlier-1'"});
  CHECK(read_text(folder / "out/earlier-1/frames.csv") == "mine");
  CHECK_FALSE(has("out/earlier-1/mesh_0001.ply"));
  CHECK_FALSE(has("out/mesh_0002.ply"));
}

TEST_CASE_FIXTURE(UsedFolder, "frames that continue a listed series are the run's") {
  succeed(bake + "1");
  const std::string short_list = read_text(folder / "out/.weft-files");
  succeed(bake + "3 --resume");
  write_text(folder / "out/.weft-files", short_list);
  write_text(folder / "out/mesh_0004.ply", "mine");
  fs::copy(folder / "s.png", folder / "out/preview_0004.png");
  CHECK(notes_of(bake + "1") == Containing{"earlier-1"});
  for (const std::string name : {"mesh_0003.ply", "preview_0003.png"})
    CHECK(has("out/earlier-1/" + name));
  for (const std::string name : {"mesh_0004.ply", "preview_0004.png"}) CHECK(has("out/" + name));
}

TEST_CASE_FIXTURE(UsedFolder, "read-only files are moved aside") {
  succeed(bake + "1");
  const auto first = contents("out");
  for (const auto& entry : fs::directory_iterator(folder / "out"))
    fs::permissions(entry.path(), fs::perms::owner_read);
  CHECK(notes_of(bake + "2") == Containing{"earlier-1"});
  CHECK((contents("out/earlier-1") == first));
}

TEST_CASE_FIXTURE(UsedFolder, "a run that was moved aside still finds its mesh" *
                                  doctest::test_suite("meshes")) {
  write_text(folder / "rock.obj",
             "v 0 0 0\nv 0.2 0 0\nv 0 0.2 0\nv 0 0 0.2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  write_text(folder / "scene.toml",
             read_text(folder / "scene.toml") + "obstacle = [{ mesh = { file = 'rock.obj' } }]\n");
  succeed(bake + "1");
  CHECK(notes_of(bake + "1") == Containing{"earlier-1"});
  succeed("flip -o out/earlier-1 --resume --frames 2");
  succeed("flip -o out/earlier-1/ --resume --frames 3");
}

TEST_CASE_FIXTURE(UsedFolder, "of copies that mpiexec starts in one folder, none runs") {
  succeed(train + "--total-steps 64");
  const auto before = contents("out");
  const Words copies{"OMPI_COMM_WORLD_SIZE=2"};
  const Process first(Words{program} + words(train + "--total-steps 32 --overwrite"), folder.path(),
                      copies);
  const Process other(Words{program} + words(train + "--total-steps 32 -o other"), folder.path(),
                      copies);
  for (int tries = 0; tries < 60'000 && !has("out/.weft-lock"); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  // The first copy is held while it waits for the others, however slowly the second one starts.
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  first.signal(SIGSTOP);
  CHECK(call(train + "--total-steps 32 --overwrite", {}, copies).status == 2);
  first.signal(SIGCONT);
  CHECK(first.wait().err == Containing{"add -b mpi"});
  CHECK((contents("out") == before));
  CHECK(other.wait().status == 0);
}

TEST_CASE_FIXTURE(UsedFolder, "a run that fails before its first result leaves the earlier run") {
  succeed(train + "--total-steps 64");
  const std::string before = folder.snapshot();
  for (const std::string flag : {"", " --overwrite"}) {
    CHECK(call(concat(train, rooms, " --environment-options nan-after=2", flag)).status == 1);
    CHECK(call(bake + "9 --gravity 0,-1e5,0 --fps 3 --cfl 0.1" + flag).status == 1);
    CHECK(folder.snapshot() == before);
  }
}

TEST_CASE_FIXTURE(UsedFolder, "a move that a kill has cut short is finished by the next run") {
  succeed(bake + "2");
  const auto first = contents("out");
  fs::create_directory(folder / "out/earlier.partial");
  for (const char* name : {"checkpoint.safetensors", "frames.csv", "mesh_0000.ply"})
    fs::rename(folder / "out" / name, folder / "out/earlier.partial" / name);
  CHECK(notes_of(bake + "1 --resume") == Containing{"earlier-1"});
  CHECK((contents("out/earlier-1") == first));
  CHECK_FALSE(has("out/earlier.partial"));
}

TEST_CASE_FIXTURE(UsedFolder, "a folder has one writer, and is free once that is killed") {
  const Process first(Words{program} + words(train + "--total-steps 1e12"), folder.path());
  for (int tries = 0; tries < 60'000 && !has("out/checkpoint.safetensors"); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  first.signal(SIGSTOP);
  for (const std::string& line : {train + "--resume", train + "--overwrite", bake + "1"}) {
    const Outcome outcome = call(line);
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Containing{"another run is writing to 'out'; wait"});
  }
  CHECK(call(train, {}, {"OMPI_COMM_WORLD_SIZE=4"}).err == Containing{"add -b mpi"});
  first.signal(SIGKILL);
  CHECK(first.wait().status == -SIGKILL);
  succeed(train + "--resume --total-steps 1");
  CHECK_FALSE(has("out/.weft-lock"));
}

TEST_CASE_FIXTURE(UsedFolder,
                  "--resume goes on with the first run's options, unless they are given") {
  succeed(bake + "1 --write particles --seed 4 --density 5");
  succeed("flip -o out --resume --frames 2");
  CHECK(succeed("flip -o out --resume") == Containing{"already has frames up to 2"});
  succeed(bake + "2 --write particles --seed 4 --density 5 -o whole");
  CHECK((contents("out")["checkpoint.safetensors"] == contents("whole")["checkpoint.safetensors"]));
  CHECK(has("out/particles_0002.ply"));
  CHECK_FALSE(has("out/mesh_0002.ply"));
  succeed(bake + "3 --resume --write mesh");
  CHECK(has("out/mesh_0003.ply"));
  CHECK_FALSE(has("out/particles_0003.ply"));

  // A learning rate of 0 leaves the last layer as it was.
  const auto last_layer = [&] { return policy_in("still").substr(policy_in("still").size() - 40); };
  succeed(train + "-o still --total-steps 64 --learning-rate 0");
  const std::string untrained = last_layer();
  CHECK(measure("ppo -o still --resume --total-steps 96", "steps") == 96);
  CHECK((last_layer() == untrained));
  succeed("ppo -o still --resume --total-steps 160 --learning-rate 0.1");
  CHECK((last_layer() != untrained));
}

TEST_CASE_FIXTURE(UsedFolder, "a step resumes with the options of the step before it") {
  write_text(folder / "job.toml",
             "[[step]]\nname = 'a'\noperation = 'ppo'\nenvironment = 'cartpole'\nhidden = [4]\n"
             "environments = 2\ntotal-steps = 64\noutput = 'out'\n"
             "[[step]]\noperation = 'ppo'\noutput = 'out'\nresume = true\ntotal-steps = 128\n");
  CHECK(succeed("run job.toml") == Containing{"steps 128,"});
  succeed("run job.toml --overwrite");
  CHECK(succeed("run job.toml --resume") == Containing{"already has"});
  CHECK(refusal("run job.toml --set ppo.resume=false --set ppo.environment=pong") ==
        Containing{"two purposes"});
}

TEST_CASE_FIXTURE(UsedFolder, "a checkpoint with no options gives those that it does hold") {
  fs::copy(data_folder / "ppo", folder / "out");
  const std::string good = read_text(folder / "out/checkpoint.safetensors");
  const std::string note = notes_of("ppo -o out --resume --total-steps 1 --epochs 2");
  CHECK(note == Containing{"--learning-rate"});
  for (const char* known : {"--hidden", "--epochs"}) CHECK(note.find(known) == std::string::npos);
  CHECK(has("out/curve.svg"));

  std::string forged = good;
  forged.replace(forged.find("cartpole"), 8, "gym:my:A");
  write_text(folder / "out/checkpoint.safetensors", forged);
  CHECK(refusal("ppo -o out --resume") == Containing{"give --environment again"});
}

TEST_CASE_FIXTURE(UsedFolder, "version 1 of the list and the options is read, and no later one") {
  fs::copy(data_folder / "run", folder / "out");
  const std::string resume = "ppo -o out --resume --total-steps 97";
  SUBCASE("version 1") {
    CHECK(measure(resume, "steps") == 100);  // The stored options have 4 environments.
    CHECK(notes_of(train + "--total-steps 32") == Containing{"earlier-1"});
    CHECK(contents("out/earlier-1").size() == 7);
  }
  SUBCASE("a later list") {
    write_text(folder / "out/.weft-files", "# weft-files 2\n");
    for (const std::string& line : {resume, train + "--overwrite"})
      CHECK(refusal(line) == Containing{".weft-files' has the format of a later Weft"});
  }
  SUBCASE("later options") {
    const std::string file = contents("out")["checkpoint.safetensors"];
    std::uint64_t size = 0;
    std::memcpy(&size, file.data(), sizeof size);
    auto header = nlohmann::ordered_json::parse(file.substr(sizeof size, size));
    const std::string options = R"({"version":2})";
    header["__metadata__"]["options"] = options;
    header["__metadata__"]["options-crc32"] =
        std::to_string(crc32_z(0, reinterpret_cast<const Bytef*>(options.data()), options.size()));
    std::string text = header.dump();
    text.resize(size, ' ');
    write_text(folder / "out/checkpoint.safetensors",
               std::string(file).replace(sizeof size, size, text));
    CHECK(refusal(resume) == Containing{"options have the format of a later Weft"});
  }
}

TEST_CASE_FIXTURE(UsedFolder, "--resume with no frames left does not shorten the animation") {
  succeed(bake + "3");
  const std::string whole = contents("out")["preview.apng"];
  for (const char* name : {".weft-files", "preview_0002.png"}) fs::remove(folder / "out" / name);
  succeed("flip -o out --resume");
  CHECK((contents("out")["preview.apng"] == whole));
}

TEST_CASE_FIXTURE(UsedFolder, "--resume writes what is missing") {
  succeed(bake + "3");
  auto whole = contents("out");
  whole.erase("frames.csv");
  for (const Words& missing :
       {Words{"preview.apng"}, {"mesh_0003.ply", "preview_0001.png", "frames.csv"}}) {
    for (const std::string& name : missing) fs::remove(folder / "out" / name);
    CHECK(call("run scene.toml --resume").status == 0);
    auto now = contents("out");
    CHECK(std::ranges::count(now["frames.csv"], '\n') == 5);
    now.erase("frames.csv");
    CHECK((now == whole));
  }
  // A bake that goes on leaves out what the user has cleared away.
  fs::remove(folder / "out/mesh_0001.ply");
  succeed(bake + "4 --resume");
  CHECK_FALSE(has("out/mesh_0001.ply"));

  succeed(train + "-o run --total-steps 64");
  const auto trained = contents("run");
  for (const char* name : {"curve.svg", "policy.safetensors", "progress.csv"})
    fs::remove(folder / "run" / name);
  CHECK(succeed("ppo -o run --resume") == Containing{"wrote 3 missing files"});
  for (const char* name : {"curve.svg", "policy.safetensors"})
    CHECK((contents("run")[name] == trained.at(name)));
  CHECK(contents("run")["progress.csv"] == Containing{"\n2,64,"});
}

TEST_CASE_FIXTURE(UsedFolder, "the animation keeps every frame when the preview's width changes") {
  succeed(bake + "1");
  succeed(bake + "2 --resume --preview-width 32");
  succeed(bake + "3 --resume --preview-width 24");
  CHECK(load(folder / "out/preview.apng").width == 32);
  CHECK(contents("out")["preview.apng"].find(std::string("acTL\0\0\0\4", 8)) != std::string::npos);
}

TEST_CASE_FIXTURE(UsedFolder, "a resumed table keeps each value under its own heading") {
  succeed(bake + "1");
  write_text(folder / "out/frames.csv", "frame,mine,time\n0,a,0\n1,b,0.5\n2,c,9\n1");
  succeed(bake + "3 --resume");
  const std::string table = read_text(folder / "out/frames.csv");
  CHECK(table.starts_with("frame,mine,time,substeps,"));
  for (const char* row : {"\n1,b,0.5,,", "\n2,,0.06666667,", "\n3,,0.1,"})
    CHECK(table == Containing{row});
}

TEST_CASE_FIXTURE(UsedFolder, "private files stay private when they are replaced") {
  constexpr auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  succeed(bake + "2");
  for (const auto& entry : fs::directory_iterator(folder / "out"))
    fs::permissions(entry.path(), owner_only);
  for (const char* line : {"3 --resume", "2 --overwrite"}) {
    succeed(bake + line);
    for (const char* name :
         {"checkpoint.safetensors", "frames.csv", "preview.apng", "mesh_0002.ply"})
      CHECK(fs::status(folder / "out" / name).permissions() == owner_only);
  }
}
