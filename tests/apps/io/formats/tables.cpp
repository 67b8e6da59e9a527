// CSV files, as spreadsheets, loggers and scripts save them.
#include <cmath>

#include "apps/io/formats/array_files.hpp"
#include "formats/csv/csv.hpp"

using namespace weft;
using namespace weft::test;

namespace {

void check_table(const std::string& text, const Array& expected,
                 const formats::FileOptions& options = {}) {
  CAPTURE(text);
  CHECK(max_difference(Array(formats::decode_csv(text, options).tensor), expected) == 0);
}

std::string table_error(const std::string& text) {
  return message_of<Error>([&] { formats::decode_csv(text); });
}

/// A noisy signal, and a table that has it after `before(row)` on each line.
struct Logged {
  template <class Before>
  Logged(std::string header, const Before& before) : text(std::move(header)) {
    Random random(4);
    for (Index row = 0; row < 40; ++row) {
      signal.values[row] = static_cast<double>(random.between(40, 60)) + 0.5;
      text += concat(before(row), signal.values[row], '\n');
    }
  }

  std::string text;
  Array signal{Shape{40}};
};

}  // namespace

TEST_SUITE_BEGIN("arrays");

TEST_CASE("a table reads the same however it was saved") {
  const Array two_signals = array_of({3, 2}, {1.5, -2, 1200.25, 4, 0.5, 6});
  for (const char* text : {
           "1.5,-2\n1200.25,4\n0.5,6",
           "\xEF\xBB\xBFx,y\r\n1.5,-2\r\n1200.25,4\r\n0.5,6\r\n",
           "\xEF\xBB\xBF+1.5,-2,a\n1200.25,4,\xE9\n0.5,6,c\n",
           "x;y\n1,5;-2\n1.200,25;4\n0,5;6\n",
           "sep=;\nx;y\n1,5;-2\n1200,25;4\n0,5;6\n",
           "x\ty\r1.5\t-2\r1200.25\t4\r0.5\t6\r",
           "Run 7,\nRate,360\n,\nx,y\n1.5,-2\n1200.25,4\n\n0.5,6\n,\n",
           "\"x, \"\"raw\"\"\",\"y\nz\"\n\"1.5\",\"-2\"\n\"1,200.25\",4\n0.5,6\n",
           "Time (s),x,y\n0,1.5,-2\n0.1,1200.25,4\n0.4,0.5,6\n",
           "x,y,time\n1.5,-2,0\n1200.25,4,1\n0.5,6,2\n",
           ",0,1\n0,1.5,-2\n1,1200.25,4\n2,0.5,6\n",
           "day,\xB5V,y\n01/02,1.5,-2\n01/03,1200.25,4\n01/04,0.5,6\nTotal,1202.25,8\n",
           "time,x,y\n0,1.5,-2\n1,1200.25,4\n2,0.5,6\nSource: a lab,,\nIn volts",
           "day,x,y\n01/02,1.5,-2\n01/03,1200.25,4\n01/04,0.5,6\nSource: a lab,,\n",
           "id,x,y\na,1.5,-2\nb,1200.25,4\nc,0.5,6\n\nSource: a lab\n",
           "# x y\n 1.5e+00  -2\n1200.25 4\n0.5 6\n",
           "x y\n1,5 -2\n1200,25 4\n0,5 6\n",
           "t,x,y\n0,1.5,-2\n,,\n1,1200.25,4\n2,0.5,6\n",
           "nm,x,y\n700,1.5,-2\n650,1200.25,4\n600,0.5,6\n",
       }) {
    check_table(text, two_signals);
  }
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string("x\ty\r\n1,5\t-2\r\n1200,25\t4\r\n0,5\t6\r\n"))
    utf16 += {letter, '\0'};
  check_table(utf16, two_signals);
  check_table("a,b,c\n-2,9,1.5\n4,1,1200.25\n6,5,0.5\n", two_signals, {.columns = {"c", "1"}});
  for (const char* text : {"x\n1,5\n2\n0,25\n", "x\r\r\n1.5\r\r\n2\r\r\n0.25\r\r\n"}) {
    check_table(text, array_of({3}, {1.5, 2, 0.25}));
  }
  check_table("day,x\n01/02,\n01/03,4\n01/04,n/a\n01/05,1\n", array_of({4}, {NAN, 4, NAN, 1}));
  check_table("day,x\n01/02,3\n01/03,4\n01/04,\n", array_of({3}, {3, 4, NAN}));
  CHECK(table_error("time,x\n0,5%\n1,4%\n") == Containing{"column 1 'time'"});
  check_table("id,x\na,5\nb,4\nSum,9\nMax,5\n", array_of({2}, {5, 4}));
}

TEST_CASE("a mark that may be decimal or group thousands is not guessed") {
  for (const char* text : {"id\tn\na\t987\nb\t1,769\n", "id;n\na;987\nb;1,769\n",
                           "id,n\na,987\nb,\"1,769\"\n", "n\n987\n1,769\n", "987\n1,769\n"}) {
    CHECK(table_error(text) == Containing{"'1,769' may be 1769 or 1.769; give --decimal"});
    check_table(text, array_of({2}, {987, 1.769}), {.decimal_mark = ','});
    check_table(text, array_of({2}, {987, 1769}), {.decimal_mark = '.'});
  }
  CHECK(table_error("id;n\na;1.987\nb;1.769\n") == Containing{"--decimal"});
  CHECK(table_error("n\n987\n1.769\n") == Containing{"--decimal"});
  // Another cell may settle it.
  check_table("n\n987,654\n1,234,567\n", array_of({2}, {987654, 1234567}));
  check_table("id;n\na;0,5\nb;1,769\n", array_of({2}, {0.5, 1.769}));
}

TEST_CASE("a line that may be one number or two is not guessed") {
  CHECK(table_error("21,5\n20,3\n") ==
        Containing{"--separator comma for 2 columns, or --decimal comma"});
  check_table("21,5\n20,3\n", array_of({2}, {21.5, 20.3}), {.decimal_mark = ','});
  check_table("21,5\n20,3\n", array_of({2, 2}, {21, 5, 20, 3}), {.separator = ','});
  CHECK(table_error("48 512\n51 498\n") ==
        Containing{"--separator blank for 2 columns, or --separator none"});
  check_table("48 512\n51 498\n", array_of({2, 2}, {48, 512, 51, 498}), {.separator = ' '});
  check_table("48 512\n51 498\n", array_of({2}, {48512, 51498}), {.separator = '\n'});
  CHECK(table_error("7,987\n3,1,037\n5,1,001\n") == Containing{"as if commas grouped thousands"});
  CHECK(table_error("1,234.5\n2,345.6\n") == Containing{"--separator"});
  // Other lines may settle it.
  check_table("21,05\n20,30\n", array_of({2}, {21.05, 20.3}));
  check_table("21,10\n20,7\n", array_of({2, 2}, {21, 10, 20, 7}));
  check_table("0,5\n1,7\n2,3\n3,4\n4,4\n5,9\n6,1\n7,2\n", array_of({8}, {5, 7, 3, 4, 4, 9, 1, 2}));
}

TEST_CASE("an empty row never moves later samples up unasked") {
  CHECK(table_error("x\n5\n\n7\n6\n") == Containing{"above line 4 may be a missing sample"});
  CHECK(table_error("x,y\n5,1\n,\n3,7\n") == Containing{"--empty-rows"});
  check_table("x\n5\n\n7\n6\n", array_of({4}, {5, NAN, 7, 6}), {.empty_rows_are_samples = true});
  check_table("x\n5\n\n7\n6\n", array_of({3}, {5, 7, 6}), {.empty_rows_are_samples = false});
}

TEST_CASE("a header of numbers is not taken for samples") {
  const auto reading = [](Index row) {
    return concat(50 + row * 7 % 5, ".25,", 50 + row * 3 % 7, ".75,");
  };
  for (const char* header :
       {"450,550,650\n", "0,1,2\n", "Spectra\n450.5,550.1,650.3\n", "50,51,52\n"}) {
    const Logged log(header, reading);
    CHECK(table_error(log.text) == Containing{"give --header true"});
    CHECK(formats::decode_csv(log.text, {.has_header = true}).tensor.shape() == Shape{40, 3});
    CHECK(formats::decode_csv(log.text, {.has_header = false}).tensor.shape() == Shape{41, 3});
  }
  CHECK(table_error(Logged("0\n", [](Index) { return ""; }).text) == Containing{"--header"});
  CHECK(table_error("1,2,4,5,7,8,9,12\n5,3,6,2,7,4,4,1\n") == Containing{"--header"});
  CHECK(formats::decode_csv(Logged("", reading).text).tensor.shape() == Shape{40, 3});
}

TEST_CASE("an axis is not a signal, whatever its name and direction") {
  const Logged falling("wavenumber,y\n", [](Index row) { return concat(4000 - 4 * row, ','); });
  const Logged with_gaps("unix,y\n",
                         [](Index row) { return concat(1700000000 + row + row / 7 * 9, ','); });
  const Logged coarse("", [](Index row) { return concat(row / 3, ','); });
  const Logged indexed(",hz,y\n", [](Index row) { return concat(row, ',', row * row, ','); });
  const Logged monthly("year,month,y\n",
                       [](Index row) { return concat(row / 12, ',', row % 12, ','); });
  const Logged two_sensors("id,t,y\n",
                           [](Index row) { return concat(row / 20, ',', row % 20, ','); });
  for (const Logged& log : {falling, with_gaps, coarse, indexed, monthly, two_sensors})
    check_table(log.text, log.signal);

  const Logged restarted("clock,y\n", [](Index row) { return concat(row % 25, ','); });
  const Logged repeated("angle,y\n", [](Index row) { return concat(row % 5 * (row % 5), ','); });
  const Logged up_and_down("volts,y\n", [](Index row) { return concat(std::abs(row - 20), ','); });
  const Logged second("pixel,nm,y\n", [](Index row) { return concat(row, ',', row * row, ','); });
  for (const Logged& log : {restarted, repeated, up_and_down, second}) {
    CHECK(table_error(log.text) == Containing{"may be an axis or a signal; give the --columns"});
    check_table(log.text, log.signal, {.columns = {"y"}});
  }
}

TEST_CASE("a bad cell is refused with its line") {
  CHECK(table_error("x,y\n5,1\n2,oops\n4,3\n") == Containing{"line 3, column 2 'y': 'oops'"});
  CHECK(table_error("x\nabout 1140\n987\n990\n") == Containing{"line 2, column 1 'x'"});
  CHECK(table_error("x\n#DIV/0!\n2\n4\n") == Containing{"line 2, column 1 'x'"});
  CHECK(table_error("x,y\n5,1\n2,3,4\n") == Containing{"line 3 has 3 cells"});
  CHECK(table_error("x,y\n5,\"1\n2,3\n") == Containing{"line 2 opens a quote"});
  CHECK(table_error("x,y\n") == Containing{"no column of numbers"});
  CHECK(table_error("a,b\n1,5\n7,2\n3") == Containing{"truncated: line 4"});
}

TEST_CASE_FIXTURE(ArrayFiles, "the flags for tables reach the reader") {
  write_text(folder / "a.csv", "7 8\n1,5 9\n\n2,5 3\n");
  reads_as("a.csv --separator blank --decimal comma --header true --empty-rows skip --columns 7",
           array_of({2}, {1.5, 2.5}));
  write_text(folder / "a.csv", "lead\n1\n\n2\n4\n");
  reads_as("a.csv --empty-rows missing", array_of({4}, {1, NAN, 2, 4}));
  CHECK(refusal("dwt -i a.csv -o o.npy --empty-rows skip --columns leed") ==
        Containing{"did you mean"});
}

TEST_CASE("a table that is rewritten keeps its encoding") {
  const auto in_utf16 = [](const std::string& text) {
    std::string wide = "\xFE\xFF";
    for (const char letter : text) wide += {'\0', letter};
    return wide;
  };
  const std::array<double, 2> result{7, 8};
  const auto rewritten = [&](const std::string& text) {
    return formats::rewrite_csv(text, {.columns = {"µV"}}, Tensor(result.data(), {2}));
  };
  CHECK(rewritten("\xB5V\n1\n5\n") == "\xB5V\n7\n8\n");
  CHECK(rewritten("\uFEFFµV\n1\n5\n") == "\uFEFFµV\n7\n8\n");
  CHECK(rewritten(in_utf16("\xB5V\n1\n5\n")) == in_utf16("\xB5V\n7\n8\n"));
}

TEST_CASE_FIXTURE(ArrayFiles, "a table is written back in its own style, and text stays text") {
  write_text(folder / "a.csv",
             "\xEF\xBB\xBFt;=1+1;\"@a;b\"\r\n0,00;-1,5;+x\r\n0,10;2;-y\r\n0,20;3;z\r\n");
  CHECK(call("dwt -l 0 -i a.csv -o c.npz").err == Containing{"column 1 't', 3 '@a;b'"});
  succeed("idwt -i c.npz -o o.csv");
  CHECK(text_of("o.csv") ==
        "\xEF\xBB\xBFt;'=1+1;\"'@a;b\"\r\n0,00;-1,5;'+x\r\n0,10;2;'-y\r\n0,20;3;z\r\n");
  write_text(folder / "a.csv", "x,unused,y,remarks\n5,,1,\n2,,7,\n4,,3,\n");
  CHECK(call("dwt -l 0 -i a.csv -o o.csv").err == Containing{"column 2 'unused', 4 'remarks'"});
  CHECK(text_of("o.csv") == text_of("a.csv"));
  succeed("dwt -l 0 -i plain.npy -o o.tsv");
  CHECK(text_of("o.tsv") == "3\t1\t4\n15\t9\t2\n");
}

TEST_CASE("a table's separator is found below a very long header") {
  std::string text;
  for (const std::string& cell : {std::string(1000, 'x'), std::string("1.5"), std::string("7")})
    text += join(Words(100, cell), ",") + '\n';
  CHECK(formats::decode_csv(text, {.columns = {"100"}}).tensor.size() == 2);
}
