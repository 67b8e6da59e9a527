// Reading and writing sound files.
#include <weft/io/files.hpp>

#include <cmath>

#include "apps/io/formats/array_files.hpp"

using namespace weft;
using namespace weft::test;

namespace {

using formats::little_endian;

std::string riff_chunk(const std::string& name, const std::string& body) {
  return name + little_endian(body.size(), 4) + body + std::string(body.size() % 2, '\0');
}

std::string riff_file(const std::string& chunks) { return riff_chunk("RIFF", "WAVE" + chunks); }

/// The rate is 8 kHz.
std::string riff_format(std::size_t bits, std::size_t tag = 1, const std::string& extension = "",
                        std::size_t channels = 2) {
  const std::size_t frame = channels * ((bits + 7) / 8);
  return riff_chunk("fmt ", concat(little_endian(tag, 2), little_endian(channels, 2),
                                   little_endian(8000, 4), little_endian(8000 * frame, 4),
                                   little_endian(frame, 2), little_endian(bits, 2), extension));
}

std::string riff_extensible(std::size_t mask, const std::string& guid_in_hex) {
  return riff_format(16, 0xFFFE,
                     concat(little_endian(22, 2), little_endian(16, 2), little_endian(mask, 4),
                            formats::from_hex(guid_in_hex)));
}

/// The samples of the files in tests/data/sound.
Array sound_ramp(double gain = 1) {
  std::vector<double> values(80);
  for (int i = 0; i < 80; ++i) values[i] = gain * (i * 97 % 255 - 127);
  return array_of({40, 2}, values);
}

std::string riff_samples(std::size_t width = 2, double gain = 1) {
  std::string bytes;
  for (const double value : sound_ramp(gain).values)
    bytes += little_endian(static_cast<std::int64_t>(value), width);
  return riff_chunk("data", bytes);
}

const std::string riff_titles =
    riff_chunk("LIST", "INFO" + riff_chunk("INAM", std::string("Caf\xE9\0", 5)));

/// Markers with a label, a loop and timecode, on both sides of the samples.
std::string riff_marked(const std::string& format, const std::string& more = "") {
  return riff_file(format + riff_chunk("bext", std::string(603, 'b')) + more + riff_titles +
                   riff_samples() + riff_chunk("cue ", little_endian(1, 4) + std::string(24, 'c')) +
                   riff_chunk("LIST", "adtl" + riff_chunk("labl", "1234verse")) +
                   riff_chunk("smpl", std::string(60, 's')) + riff_chunk("iXML", "<BWFXML/>"));
}

struct SoundFiles : ArrayFiles {
  SoundFiles() {
    std::filesystem::copy(
        data_folder / "sound", folder.path(),
        std::filesystem::copy_options::skip_existing | std::filesystem::copy_options::recursive);
  }

  [[nodiscard]] Array samples_in(const std::string& content) const {
    write_text(folder / "given", content);
    return Array(open("given").tensor);
  }

  [[nodiscard]] std::string fault_in(const std::string& content) const {
    return message_of<InputError>([&] { static_cast<void>(samples_in(content)); });
  }

  /// Returns the notes.
  std::string convert(const std::string& from,
                      const std::string& to) const {  // NOLINT(*-nodiscard)
    std::string notes;
    io::write(folder / to, PortKind::array, open(from), {},
              {.log = [&](LogLevel, const std::string& note) { notes += note; }});
    return notes;
  }
};

}  // namespace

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
  put("a.npy", TypedArray(array_of({2}, {0, 8'000'000}), dtype_of<std::int32_t>()).tensor());
  CHECK(refusal(line + "--rate 8000") == Containing{"give --range"});  // It may have 24 bits.
  const formats::OwnedData sound = open("o.wav");
  CHECK(Array(sound.tensor) == array_of({4}, {0, 0.5, -1, 0.25}));
  const auto* rate = find_item<Index>(sound.attributes, "sample-rate");
  CHECK((rate != nullptr && *rate == 8000));
}

TEST_CASE_FIXTURE(SoundFiles,
                  "every kind of sound file gives its samples, unless it is cut short") {
  for (const std::string name :
       {"ramp.flac", "ramp-piped.flac", "ramp-rf64.wav", "ramp-rifx.wav"}) {
    CAPTURE(name);
    const std::string whole = text_of(name);
    CHECK(samples_in(whole) == sound_ramp());
    for (const std::size_t size : {whole.size() - 4, std::size_t{30}})
      CHECK(fault_in(whole.substr(0, size)) == Containing{"truncated"});
  }
  CHECK(samples_in(text_of("ramp-20-bits.flac")) == sound_ramp(16));
  CHECK(samples_in(std::string("ID3\4\0\0\0\0\0\2ab", 12) + text_of("ramp.flac")) == sound_ramp());
  CHECK(samples_in(replaced(text_of("ramp-rf64.wav"), "RF64", "BW64")) == sound_ramp());
  CHECK(samples_in(riff_file(riff_format(12) + riff_samples(2, 16))) == sound_ramp(16));
  CHECK(samples_in(riff_file(riff_format(36) + riff_samples(5, 0x1p32))) == sound_ramp(0x1p32));
  convert("given", "wide.wav");
  CHECK(Array(open("wide.wav").tensor) == sound_ramp(0x1p-7));
  CHECK(fault_in(riff_file(riff_format(16, 0x161) + riff_samples())) ==
        Containing{"0x161, which is not supported"});

  std::string damaged = text_of("ramp.flac");
  damaged[30] ^= 1;  // In the checksum of the samples.
  CHECK(fault_in(damaged) == Containing{"damaged"});
}

TEST_CASE_FIXTURE(SoundFiles, "a WAV file that was written to a pipe is read to its end") {
  const auto promising = [](std::size_t size) {
    return concat("RIFF", little_endian(size + 36, 4), "WAVE", riff_format(16), "data",
                  little_endian(size, 4), riff_samples().substr(8));
  };
  for (const std::size_t size :
       {0U, 0x7FFFF000U, 0x7FFFEFFCU, 0x7FFFFFFFU, 0x80000000U, 0xFFFFFFFFU}) {
    CAPTURE(size);
    CHECK(samples_in(promising(size)) == sound_ramp());
    CHECK(samples_in(promising(size) + riff_titles) == sound_ramp());
  }
  const std::string mono_bytes =
      replaced(promising(0).substr(0, 44), riff_format(16), riff_format(8, 1, "", 1));
  const std::string zero(1, '\0');
  CHECK(samples_in(mono_bytes + "abc" + zero).values.size() == 3);  // The zero is padding.
  CHECK(samples_in(mono_bytes + "abc" + zero + riff_titles).values.size() == 3);
  CHECK(samples_in(mono_bytes + "ab" + zero).values.size() == 3);
  CHECK(samples_in(mono_bytes + "ab" + zero + zero).values.size() == 4);
  CHECK(fault_in(promising(164)) == Containing{"promises 164 bytes, and 160 follow"});
  CHECK(fault_in(promising(0x70000000)) == Containing{"truncated"});
  CHECK(fault_in(riff_file(riff_format(16) + riff_chunk("data", "") + riff_titles)) ==
        Containing{"no samples"});
}

TEST_CASE_FIXTURE(SoundFiles,
                  "a new sound keeps its speakers, markers, loops, timecode and titles") {
  const std::string stale = riff_chunk("PEAK", std::string(24, 'p')) + riff_chunk("levl", "l") +
                            riff_chunk("MD5 ", std::string(16, 'm'));
  for (const std::string& format :
       {riff_format(16), riff_extensible(0x600, "0100000000001000800000AA00389B71"),
        riff_extensible(0, "010000002107D3118644C8C1CA000000")}) {
    write_text(folder / "a.wav", riff_marked(format, stale));
    there_and_back("a.wav", "b.wav");
    CHECK((text_of("b.wav") == riff_marked(format)));
    CHECK(convert("a.wav", "a.flac") == "");
    CHECK(convert("a.flac", "c.wav") == "");
    CHECK((text_of("c.wav") == riff_marked(format)));
    CHECK(text_of("a.flac") == Containing{"TITLE=Café"});
  }

  formats::OwnedData shorter = open("a.wav");
  shorter.tensor = shorter.tensor.slice(0, 0, 20);
  io::write(folder / "short.wav", PortKind::array, shorter);
  CHECK(text_of("short.wav") == Containing{riff_titles});
  CHECK(text_of("short.wav").find("cue ") == std::string::npos);
}

TEST_CASE_FIXTURE(SoundFiles, "FLAC keeps its depth and its tags") {
  there_and_back("ramp.flac", "o.flac");
  CHECK(Array(open("o.flac").tensor) == sound_ramp());
  CHECK(text_of("o.flac") == Containing{"MOOD=calm"});
  CHECK(text_of("o.flac").find("REPLAYGAIN") == std::string::npos);
  CHECK(convert("ramp.flac", "o.wav") == Containing{"only FLAC holds"});
  CHECK(text_of("o.wav") == Containing{riff_chunk("INAM", std::string("Café\0", 6))});

  write_text(folder / "deep.wav", riff_file(riff_format(24) + riff_samples(3, 65001)));
  convert("deep.wav", "deep.flac");
  convert("deep.flac", "again.wav");
  CHECK((text_of("again.wav") == text_of("deep.wav")));

  put("floats.wav", sound_ramp(0x1p-7).tensor(), {{"sample-rate", 8000}});
  CHECK(convert("floats.wav", "floats.flac") == Containing{"24 bits"});
  CHECK(Array(open("floats.flac").tensor) == sound_ramp(0x1p16));
  put("loud.wav", sound_ramp(0.0085).tensor(), {{"sample-rate", 8000}});
  CHECK(message_of<InputError>([&] { convert("loud.wav", "loud.flac"); }) ==
        Containing{"beyond full scale"});
}

TEST_CASE_FIXTURE(SoundFiles,
                  "a sound that is replaced keeps all but its samples and their peaks") {
  const std::string smoothing = "denoise -w haar -l 1 --sigma 1e6 ";
  const std::string marked = riff_marked(riff_format(16), riff_chunk("PEAK", "old"));
  write_text(folder / "a.wav", marked);
  convert("a.wav", "a.flac");
  CHECK(refusal("dwt -l 1 -i a.wav -o a.wav --range=-99,99") == Containing{"'bext' would be lost"});
  CHECK(refusal("dwt -l 1 -w db4 --mode symmetric -i a.flac -o a.flac --range=-999,999") ==
        Containing{"would be lost"});
  succeed(smoothing + "-i a.wav -o new.wav");
  succeed(smoothing + "-i a.wav -o a.wav");
  succeed(smoothing + "-i a.flac -o a.flac");
  const std::string fresh = text_of("new.wav");
  const std::string samples = fresh.substr(fresh.find("data"), riff_samples().size());
  CHECK((samples != riff_samples()));
  CHECK((text_of("a.wav") == replaced(replaced(marked, riff_samples(), samples), "PEAK", "JUNK")));
  convert("a.flac", "again.wav");
  CHECK((text_of("again.wav") == fresh));
}

TEST_CASE_FIXTURE(SoundFiles, "stored coefficients still give a sound its chunks") {
  succeed("idwt -o o.wav -i", {data_folder / "wavelets/metadata/take.npz"});
  CHECK(text_of("o.wav").ends_with(riff_chunk("iXML", "<BWFXML/>")));
}
