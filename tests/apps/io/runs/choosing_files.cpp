// The files of a batch: patterns, lists, shards, one file in a pattern's place, and dry runs.
#include "support/runs_fixture.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("resuming");

TEST_CASE_FIXTURE(RunsFixture, "** matches any number of folders, and {dir} stands for them") {
  for (const char* name : {"in/x/a.png", "in/x/$y [1]/a.png", "in/.hidden/a.png"})
    add_picture(name);
  std::filesystem::create_directory_symlink("..", folder / "in/x/loop");
  succeed("denoise -i in/**/a.png -o out/{dir}/{name}.png");
  for (const char* name : {"out/a.png", "out/x/a.png", "out/x/$y [1]/a.png"}) CHECK(has(name));
  CHECK(!has("out/.hidden"));
  CHECK(written_by("denoise -i in/*/a.png -o {dir}.npy") == "x.npy");
  CHECK(written_by("denoise -i in/[ab].png -o {dir}/{name}.npy") == "a.npy b.npy");
  CHECK(refusal("denoise -i in/** -o flat/{name}.png") == Containing{"put {dir} in its path"});
}

TEST_CASE_FIXTURE(RunsFixture, "one file in a pattern's place gets the output that it had") {
  add_picture("in/x/e.png");
  write_text(folder / "job.toml",
             "operation = 'poisson'\nsource = 'in/**/*.png'\ntarget = 't.png'\noutput = "
             "'a/{dir}/{name}.png'\n");
  CHECK(written_by("run job.toml -s in/x/e.png") == "a/x/e.png");

  succeed("poisson -s in/**/*.png -t t.png -o b/{dir}/{name}.png");
  CHECK(written_by("poisson -s in/x/e.png -t t.png -o b/{dir}/{name}.png") == "b/x/e.png");
  CHECK(written_by("poisson -s in/**/*.png -t t.png -o b/{dir}/{name}.png --resume") == "");
  write_text(folder / "list.txt", "in/x/e.png\n");
  CHECK(written_by("poisson --inputs list.txt -t t.png -o b/{dir}/{name}.png") == "b/x/e.png");
  CHECK(written_by("poisson --inputs list.txt -t t.png -o d/{dir}/{name}.png") == "d/in/x/e.png");
  CHECK(written_by("poisson -s in/x/e.png -t t.png -o d/{dir}/{name}.png") == "d/in/x/e.png");
  CHECK(written_by("poisson -s in/a.png -t t.png -o c/{dir}/{name}.png") == "c/t.png");
}

TEST_CASE_FIXTURE(RunsFixture, "a list gives the same batch however it was saved") {
  std::string wide = "\xFF\xFE";
  for (const char letter : std::string("in/c.png\r\nin/a.png\r\n")) wide += {letter, '\0'};
  for (const std::string& list :
       {std::string("in/c.png\nin/a.png"), wide,
        std::string("\xEF\xBB\xBF# Two.\r\n\"in/c.png\"\r\n\r\n in/a.png \r\n")}) {
    write_text(folder / "list.txt", list);
    CHECK(written_by("denoise --inputs list.txt -o out/{name}.png") == "out/c.png out/a.png");
  }
  CHECK(written_by("poisson -s in/b.png --inputs list.txt -o out/{dir}/{name}.png") ==
        "out/in/c.png out/in/a.png");
  CHECK(written_by("denoise -i in/*.png --inputs list.txt -o out/{dir}/{name}.npy") ==
        "out/c.npy out/a.npy");
  CHECK(refusal("poisson --inputs list.txt -o out/{name}.png") ==
        Containing{"both 'source' and 'target' are missing"});
  CHECK(refusal("denoise --inputs in/a.png -o out/{name}.png") ==
        Containing{"cannot read 'in/a.png'"});

  write_text(folder / "in/own.txt", "b.png\nnone.png\n../s.png\n");
  const Outcome outcome = call("denoise --inputs in/own.txt -o own/{dir}/{name}.png");
  CHECK(outcome.status == 2);
  CHECK(outcome.out == Containing{"2 of 3 files done, and 1 failed"});
  CHECK(has("own/s.png"));
  add_picture("b.png");
  CHECK(refusal("denoise --inputs in/own.txt -o own/{name}.png") ==
        Containing{"both from its folder and"});
  write_text(folder / "list.txt", "in/a.png\nin/a.png\n");
  CHECK(refusal("denoise --inputs list.txt -o own/{name}.png") == Containing{"is listed twice"});
}

TEST_CASE_FIXTURE(RunsFixture, "a shard takes every Nth file from the Kth") {
  const std::string batch = "denoise -i in/*.png -o out/{name}.png --shard ";
  CHECK(written_by(batch + "1/3") == "out/a.png out/d.png");
  CHECK(written_by(batch + "3/3") == "out/c.png");
  CHECK(written_by(batch + "5/5") == "");
  for (const char* shard : {"0/3", "4/3", "1", "1/3x", "a/b"})
    CHECK(refusal(batch + shard) == Containing{"K from 1 to N"});
  CHECK(refusal("denoise -i s.png -o o.png --shard 1/2") == Containing{"this is neither"});
}

TEST_CASE_FIXTURE(RunsFixture,
                  "a dry run checks all files, gives the memory, and changes nothing") {
  succeed("denoise -i in/a.png -o out/{name}.png");
  succeed("denoise -i in/b.png -o o.png -c 1 --report r.json");
  const double memory = json("r.json")["metrics"]["memory"];
  write_text(folder / "in/d.png", "no picture");
  write_text(folder / "job.toml",
             "[[step]]\noperation = 'denoise'\ninput = 's.png'\noutput = 'new/o.png'\n"
             "[[step]]\noperation = 'flip'\nresolution = [12, 12, 12]\noutput = 'new/bake'\n"
             "liquid = [{box = {min = [0, 0, 0], max = [1, 0.5, 1]}}]\n"
             "[[step]]\noperation = 'dwt'\ninput = 'new/o.png'\noutput = 'new/o.npz'\n");
  const std::string before = folder.snapshot();

  const std::string batch = "denoise -i in/*.png -o out/{name}.png -c 1 --resume --dry-run";
  const Outcome outcome = call(batch + " --report new/r.json");
  CHECK(outcome.status == 2);
  CHECK(outcome.err == Containing{"cannot read 'in/d.png'"});
  CHECK(outcome.out == Containing{"would read in/b.png; would write out/b.png; memory "});
  CHECK(outcome.out == Containing{"2 of 4 files would run (1 up to date), and 1 failed"});
  CHECK(nlohmann::json::parse(call(batch + " --report -").out)["runs"][1]["metrics"]["memory"] ==
        doctest::Approx(memory).epsilon(0.2));

  const std::string listing = succeed("run --dry-run job.toml");
  CHECK(listing == Containing{"would write new/bake; memory "});
  CHECK(listing == Containing{"would read new/o.png; would write new/o.npz; memory unknown"});
  CHECK(folder.snapshot() == before);
  CHECK(refusal("run job.toml --dry-run --set denoise.levels=30") == Containing{"levels"});
  CHECK(refusal("run job.toml --set dwt.dry-run=true") == Containing{"is for the whole run"});
}

TEST_CASE_FIXTURE(RunsFixture,
                  "a missing input that all files share is found before the first is done") {
  write_text(folder / "job.toml",
             "[[step]]\noperation = 'denoise'\ninput = 'in/*.png'\noutput = 'a/{name}.png'\n"
             "[[step]]\noperation = 'poisson'\nsource = 'a/{name}.png'\ntarget = "
             "'none.png'\noutput = 'b/{name}.png'\n");
  CHECK(refusal("run job.toml") == Containing{"cannot read 'none.png'"});
  CHECK(refusal("poisson -s none.png -t in/*.png -o b/{name}.png") ==
        Containing{"cannot read 'none.png'"});
}
