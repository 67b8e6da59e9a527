// `weft bench`. Nothing here depends on how long anything takes.
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("pipelines");

TEST_CASE_FIXTURE(CommandFixture,
                  "a sweep of a plugin's operation gives a table, a CSV file and a chart") {
  write_text(folder / "job.toml",
             "operation = 'scale'\nrepeat = 2\n[sweep]\ninput = ['s.png', "
             "'noise:8x9x3:uint8']\nlabel = ['=1+1', '<a,b>']\n"
             "backend = ['kit', 'absent']\n[bench]\nmeasure = 'ns_per_element'\ntitle = \"A & "
             "B\\uFFFF\"\n");
  const std::string table = succeed("bench job.toml --plugin", {kit_plugin});
  CHECK(table.starts_with("| input | label | backend | median, s | spread | ns_per_element |\n"));
  CHECK(table == Containing{"| s.png | =1+1 | absent | skipped: no backend 'absent'"});
  const std::string csv = read_text(folder / "job.csv");
  CHECK(std::ranges::count(csv, '\n') == 9);
  CHECK(csv == Containing{"median_seconds,least_seconds,most_seconds,reach,ns_per_element,"
                          "remark\ns.png,'=1+1,kit,"});
  CHECK(csv == Containing{"noise:8x9x3:uint8,\"<a,b>\",kit,"});
  const std::string svg = read_text(folder / "job.svg");
  for (const char* part : {R"(>A &#38; B\xEF\xBF\xBF<)", ">8x9x3<", ">&#60;a,b&#62;, kit<"})
    CHECK(svg == Containing{part});
  CHECK(svg.find("nan") == std::string::npos);

  succeed("bench job.toml -b kit --label one -o deep/few --plugin", {kit_plugin});
  CHECK(read_text(folder / "deep/few.csv").starts_with("input,median"));
}

TEST_CASE_FIXTURE(CommandFixture, "a sweep goes on past a point that fails, and says so") {
  write_text(folder / "job.toml",
             "operation = 'poisson'\nsource = 'noise:30x30x3:uint8'\nmask = 'disc:30x30:uint8'\n"
             "[sweep]\ntarget = ['missing.png', 'noise:30x30x3:uint8']\nthreads = [1, 2]\n");
  const Outcome outcome = call("bench job.toml");
  CHECK(outcome.status == 1);
  CHECK(outcome.out == Containing{"| missing.png | 2 | failed: cannot read"});
  CHECK(read_text(folder / "job.csv") == Containing{",unknowns,"});
}

TEST_CASE_FIXTURE(CommandFixture, "a mistake in a sweep is found before anything is timed") {
  const auto refusal_of = [&](const std::string& tables) {
    write_text(folder / "job.toml", "operation = 'dwt'\ninput = 'noise:16x16'\n" + tables);
    return refusal("bench job.toml");
  };
  CHECK(refusal_of("[sweep]\nlevels = 3") ==
        Containing{"job.toml:4: the key 'sweep.levels' must be a list"});
  CHECK(refusal_of("[sweep]\nlevls = [3]") == Containing{"job.toml:4: the key 'levls' is unknown"});
  CHECK(refusal_of("[sweep]\nthreads = [1, -1]") ==
        Containing{"job.toml:4: the key 'threads' must be at least"});
  CHECK(refusal_of("[sweep]\ninput = ['noise:4x']") == Containing{"cannot make 'noise:4x'"});
  CHECK(refusal_of("[bench]\nwarmup = 1") == Containing{"did you mean 'warm-up'"});
  CHECK(refusal_of("[bench]\nmeasure = 'speed'") == Containing{"must be one of seconds"});
}

TEST_CASE_FIXTURE(CommandFixture, "a sweep's results replace only an earlier sweep's") {
  write_text(folder / "ecg.csv", "1\n2\n4\n3\n");
  write_text(folder / "ecg.toml",
             "operation = 'dwt'\ninput = 'ecg.csv'\nrepeat = 1\n[sweep]\nlevels = [1]\n");
  CHECK(refusal("bench ecg.toml -o ecg.csv") == Containing{"two purposes"});
  write_text(folder / "drawing.svg", "<svg/>");
  CHECK(refusal("bench ecg.toml -o drawing.csv") == Containing{"would replace 'drawing.svg'"});
  write_text(folder / "art/ecg.svg", "<svg/>");
  CHECK(refusal("bench ecg.toml -o art/") == Containing{"would replace 'art/ecg.svg'"});
  CHECK(refusal("bench ecg.toml -i s.png") == Containing{"would replace 'ecg.csv'"});
  CHECK(refusal("bench ecg.toml -o x --set sweep.backend=['opm']", 1) ==
        Containing{"no backend 'opm'"});
  succeed("bench ecg.toml -o times/");
  succeed("bench ecg.toml -o times/ --set sweep.levels=[1,2]");
  CHECK(refusal("bench ecg.toml -o times/ --set sweep.input=['a.png','b.png']", 1) ==
        Containing{"2 of 2 combinations failed"});
  const std::string csv = read_text(folder / "times/ecg.csv");
  CHECK(csv.starts_with("levels,median_seconds,least_seconds,most_seconds,reported_levels,"));
  CHECK(std::ranges::count(csv, '\n') == 3);
}

TEST_CASE_FIXTURE(CommandFixture, "a key within a table is swept") {
  write_text(folder / "job.toml",
             "operation = 'flip'\nresolution = [8, 8, 8]\nframes = 1\nrepeat = 1\n"
             "liquid = [{box = {min = [0, 0, 0], max = [1, 0.5, 1]}}]\nwhitewater.lifetime = 1\n"
             "[sweep]\nwhitewater.rate = [1, 2]\n");
  CHECK(succeed("bench job.toml").starts_with("| whitewater.rate |"));
  CHECK(refusal("bench job.toml --set sweep.whitewater.rate=[-1]") ==
        Containing{"whitewater.rate must be at least"});
}
