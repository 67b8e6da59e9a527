// NPY and NPZ files as NumPy and other programs write them, and gzip around any format.
#include <cfloat>

#include "apps/io/formats/array_files.hpp"
#include "formats/numpy/npy.hpp"

using namespace weft;
using namespace weft::test;

namespace {

std::string npy_with(const std::string& dictionary, const std::string& body) {
  return concat(formats::npy_signature, formats::little_endian(1, 2),
                formats::little_endian(dictionary.size(), 2), dictionary, body);
}

std::string npy_of_type(const std::string& type, const std::string& body) {
  return npy_with("{'descr': '" + type + "', 'fortran_order': False, 'shape': ()}", body);
}

template <class T>
std::string bytes_of_number(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string npz_bytes(const Data& data) {
  std::string content;
  formats::encode_npz(data)([&](std::string_view piece) { content += piece; });
  return content;
}

}  // namespace

TEST_SUITE_BEGIN("arrays");

TEST_CASE("an NPY type may be spelled in any way that numpy.dtype takes") {
  const auto check = []<class T>(T value, const std::string& spellings) {
    for (const std::string& type : words(spellings)) {
      CAPTURE(type);
      std::string body = bytes_of_number(value);
      if (type[0] == '>') std::ranges::reverse(body);
      const std::string file = npy_of_type(type, body);
      const formats::OwnedData data = formats::decode_npy(file);
      CHECK(data.tensor.holds<T>());
      CHECK(Array(data.tensor) == array_of({1}, {static_cast<double>(value)}));
    }
  };
  check(std::uint8_t{1}, "? |? b1 bool B u1 >u1 uint8 ubyte");
  check(std::int8_t{-2}, "b i1 int8 byte");
  check(std::int16_t{-300}, "h >h =i2 short");
  check(std::uint32_t{70000}, "I >u4 uintc");
  check(std::int64_t{-5}, "l <q int intp longlong");
  check(std::uint64_t{5}, "L Q uint ulonglong");
  check(1.5F, "f4 <f >f =f4 |f4 float32 single");
  check(0.1, "d >d float double");
}

TEST_CASE("half floats are widened exactly, and long doubles are rounded with a note") {
  std::string said;
  const auto value = [&](const std::string& type, const std::string& body) {
    const std::string file = npy_of_type(type, body);
    return Array(formats::decode_npy(file, [&](const std::string& note) { said = note; }).tensor)
        .values.at(0);
  };
  CHECK(value("e", "\xFF\x7B") == 65504);
  CHECK(value(">f2", "\x80\x01") == -0x1p-24);
  CHECK(value("longdouble", bytes_of_number(2.5L)) == 2.5);
  CHECK(said == "");
  CHECK(value("<g", bytes_of_number(0.1L)) == 0.1);
  CHECK(said == Containing{"rounded to float64"});
  CHECK(message_of<Error>([&] { value("g", bytes_of_number(LDBL_MAX)); }) ==
        Containing{"too large"});
}

TEST_CASE("an NPY header may be any Python dictionary of its three keys") {
  for (const std::string dictionary :
       {"{u'shape': (2L, 1L), u'fortran_order': False, u'descr': u'>i2'}\n",
        R"({"fortran_order":True,"descr":">i2","shape":(2,1,)})",
        " {\n\t'descr' : '>i2', # Big-endian.\r\n 'shape': [2, 1], 'fortran_order': False, }"}) {
    const std::string file = npy_with(dictionary, "\1\2\3\4 and trailing bytes");
    CHECK(Array(formats::decode_npy(file).tensor) == array_of({2, 1}, {0x102, 0x304}));
  }
}

TEST_CASE("NPY holds complex numbers, in either byte order") {
  const std::string big_endian("\x3F\x80\0\0\xC0\0\0\0", 8);
  const std::string file =
      npy_with("{'descr': '>c8', 'fortran_order': False, 'shape': (1,)}", big_endian);
  const formats::OwnedData data = formats::decode_npy(file);
  CHECK(name_of(data.tensor.dtype()) == "complex64");
  CHECK(Array(data.tensor) == array_of({1, 2}, {1, -2}));
  CHECK(formats::npy_header(data.tensor.dtype(), {1}) == Containing{"'<c8'"});
}

TEST_CASE("NPY elements that are not numbers are named, and not called damaged") {
  for (const auto& [type, what] : {std::pair{"G", "neither complex64"},
                                   {"O", "Python objects"},
                                   {"<U3", "text"},
                                   {"S5", "text"},
                                   {"<M8[ns]", "dates"},
                                   {"|V2", "raw bytes"},
                                   {"f4,f4", "not plain"},
                                   {"i3", "not plain"},
                                   {"", "not plain"}}) {
    const std::string file = npy_of_type(type, std::string(32, '0'));
    CHECK(message_of<Error>([&] { formats::decode_npy(file); }) == Containing{what});
  }
}

TEST_CASE("an NPZ file leaves out entries of any shape that hold no numbers") {
  const auto is_left_out = [](const std::string& type) {
    return formats::is_npy_annotation(
        npy_with("{'descr': " + type + ", 'fortran_order': False, 'shape': (2, 3)}", ""));
  };
  for (const char* type : {"'<M8[D]'", "'<m8[s]'", "'|O'", "'<U3'", "[('a', '<f4')]"})
    CHECK(is_left_out(type));
  for (const char* type : {"'<f4'", "'<c8'", "'|V2'", "''"}) CHECK(!is_left_out(type));
}

TEST_CASE("an NPZ file is written in small pieces, and its arrays are mapped at 64 bytes") {
  Random random(1);
  const Array large = random_array(random, {400, 401});
  const TypedArray columns(large, dtype_of<double>(), true);
  const Array small = random_array(random, {3});
  const TypedArray odd(small, dtype_of<std::uint8_t>());
  const Data data{.arrays = {{"odd", odd.tensor()}, {"Troms\u00F8", columns.tensor()}},
                  .attributes = {{"level", 2}}};
  std::string content;
  formats::encode_npz(data)([&](std::string_view piece) {
    CHECK(piece.size() <= 1 << 20);
    content += piece;
  });
  CHECK((content == npz_bytes(data)));
  CHECK(content.substr(12, 2) == formats::little_endian(0x21, 2));  // The date is 1980-01-01.

  const formats::OwnedData back = formats::decode_npz(content);
  CHECK(Array(back.array("odd")) == small);
  CHECK((Array(back.array("Troms\u00F8")) == large));
  CHECK(back.attributes == data.attributes);
  for (const auto& [name, array] : back.arrays) {
    const auto offset = reinterpret_cast<std::uintptr_t>(array.bytes()) -
                        reinterpret_cast<std::uintptr_t>(content.data());
    CHECK(offset < content.size());
    CHECK(offset % 64 == 0);
  }
  content[content.size() / 2] ^= 1;
  CHECK(message_of<Error>([&] { formats::decode_npz(content); }) == Containing{"checksum"});
}

TEST_CASE_FIXTURE(ArrayFiles, "an NPZ file's notes are left out with a word, and not replaced") {
  std::filesystem::copy(data_folder / "npz/mixed.npz", folder.path());
  CHECK(reads_as("mixed.npz", plain) == Containing{"leaves out the entry 'label.npy' and 2 more"});
  CHECK(call("dwt -i mixed.npz -o mixed.npz").err == Containing{"would lose the entry"});
}

TEST_CASE_FIXTURE(ArrayFiles,
                  "an output whose name ends in .gz is gzipped, in a batch and in place") {
  for (const std::string name : {"o.npy", "o.csv", "o.fits", "o.npz"}) {
    succeed("dwt -l 0 -i plain.npy -o " + name);
    succeed("dwt -l 0 -i plain.npy -o " + name + ".gz");
    CHECK((formats::gunzip(text_of(name + ".gz")) == text_of(name)));
  }
  const std::string smoothing = "denoise -w haar -l 1 --sigma 1e6 ";
  succeed(smoothing + "-i jwst.fits -o jwst.fits");
  succeed(smoothing + "-i same-ext*.gz -o {name}.fits.gz");
  CHECK((formats::gunzip(text_of("same-extension.fits.gz")) == text_of("jwst.fits")));
  CHECK(refusal("dwt -i plain.npy -o o.gz") == Containing{"names no format"});
  CHECK(objection("a.fits.xz", "\3757zXZ") == Containing{"packed with xz"});
}

TEST_CASE("gzip takes content of any size, in any pieces") {
  Random random(2);
  const Array noise = random_array(random, {100'000});
  for (const std::string& content :
       {std::string(), std::string(formats::chars_of(noise.tensor()), 800'000)}) {
    std::string packed;
    formats::gzipped([&](const formats::Sink& sink) {
      sink("");
      sink(content);
    })([&](std::string_view piece) { packed += piece; });
    CHECK((formats::gunzip(packed + packed) == content + content));
  }
}
