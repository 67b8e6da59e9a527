
TEST_CASE_FIXTURE(Workshop, "a sweep's results replace only an earlier sweep's") {
  write_text(folder / "ecg.csv", "1\n2\n4\n3\n");
  write_text(folder / "ecg.toml",
             "operation = 'dwt'\ninput = 'ecg.csv'\nrepeat = 1\n[sweep]\nlevels = [1]\n");
  CHECK(refusal("bench ecg.toml -o ecg.csv") == Containing{"would replace 'ecg.csv'"});
  CHECK(refusal("bench ecg.toml -i s.png") == Containing{"would replace 'ecg.csv'"});
  CHECK(refusal("run ecg.toml") == Containing{"is for `weft bench`"});
  CHECK(refusal("bench ecg.toml -o x --set sweep.backend=['opm']", 1) ==
        Containing{"no backend 'opm'"});
  succeed("bench ecg.toml -o times/ --set sweep.levels=[1,2]");
  const std::string csv = read_text(folder / "times/ecg.csv");
  CHECK(csv.starts_with("levels,median_seconds,least_seconds,most_seconds,reported_levels,"));
  CHECK(std::ranges::count(csv, '\n') == 3);
}

TEST_CASE_FIXTURE(Workshop, "a key within a table is swept") {
  write_text(folder / "job.toml",
             "operation = 'flip'\nresolution = [8, 8, 8]\nframes = 1\nrepeat = 1\n"
             "liquid = [{box = {min = [0, 0, 0], max = [1, 0.5, 1]}}]\nwhitewater.lifetime = 1\n"
             "[sweep]\nwhitewater.rate = [1, 2]\n");
  CHECK(succeed("bench job.toml").starts_with("| whitewater.rate |"));
  CHECK(refusal("bench job.toml --set sweep.whitewater.rate=[-1]") ==
        Containing{"'whitewater.rate' must be at least"});
}
