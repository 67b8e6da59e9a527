// Reading and writing sound files.
#include <cmath>

#include "apps/io/formats/array_files.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("arrays");

TEST_CASE_FIXTURE(ArrayFiles, "sound comes back byte for byte, with its rate and depth") {
  for (const std::string name : {"same-pcm16.wav", "same-pcm24.wav"}) {
    there_and_back(name, "o.wav");
    CHECK(text_of("o.wav") == text_of(name));
  }
  for (const int bits : {8, 16, 24, 32}) {
    Array stereo = random_array(random, {101, 2});
    for (double& value : stereo.values) value = std::ldexp(value - 128, bits - 8);
    stereo.values[0] = std::ldexp(1, bits - 1) - 1;
    put("a.wav", TypedArray(stereo, dtype_of<std::int32_t>()).tensor(),
        {{"sample-rate", 22050}, {"sample-format", concat("pcm", bits)}});
    there_and_back("a.wav -w int53", "o.wav");
    CHECK(Array(open("o.wav").tensor) == stereo);
    CHECK((text_of("o.wav") == text_of("a.wav")));
  }
  succeed("denoise -i same-float.wav -o o.wav");
  const formats::OwnedData denoised = open("o.wav");
  CHECK(denoised.tensor.holds<float>());
  const auto* rate = find_item<Index>(denoised.attributes, "sample-rate");
  CHECK((rate != nullptr && *rate == 8000));
}

TEST_CASE_FIXTURE(ArrayFiles, "a sound's rate and full scale are not guessed") {
  put("a.npy", array_of({4}, {0, 16384, -32768, 8192}).tensor());
  const std::string line = "dwt -l 0 -i a.npy -o o.wav ";
  CHECK(refusal(line) == Containing{"give --rate"});
  CHECK(refusal(line + "--rate 8000") == Containing{"give --range"});
  succeed(line + "--rate 8000 --range=-32768,32768");
  const formats::OwnedData sound = open("o.wav");
  CHECK(Array(sound.tensor) == array_of({4}, {0, 0.5, -1, 0.25}));
  const auto* rate = find_item<Index>(sound.attributes, "sample-rate");
  CHECK((rate != nullptr && *rate == 8000));
}

TEST_CASE_FIXTURE(ArrayFiles, "a WAV file keeps its markers") {
  const std::string cue("cue \x04\0\0\0\0\0\0\0", 12);
  std::string marked = text_of("same-pcm16.wav") + cue;
  marked[4] += 12;
  write_text(folder / "a.wav", marked);
  succeed("denoise -i a.wav -o new.wav");
  CHECK(refusal("dwt -l 1 -i a.wav -o a.wav --range=-99,99") == Containing{"'cue ' would be lost"});
  succeed("denoise -i a.wav -o a.wav");
  CHECK(text_of("a.wav").substr(8) == text_of("new.wav").substr(8) + cue);
}
