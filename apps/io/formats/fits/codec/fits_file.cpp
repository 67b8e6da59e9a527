#include "formats/fits/codec/fits_file.hpp"

#include <langinfo.h>
#include <algorithm>
#include <array>
#include <cstdlib>

namespace weft::formats {
namespace {

/// cfitsio parses numbers in the current locale, and remembers for good whether its first call saw
/// a decimal comma. The host may use cfitsio too, so a host's locale that has a comma is kept.
locale_t locale_for_cfitsio() {
  static locale_t chosen = [] {
    locale_t hosts = duplocale(LC_GLOBAL_LOCALE);
    if (hosts == nullptr) throw std::bad_alloc();
    if (*nl_langinfo_l(RADIXCHAR, hosts) == ',') return hosts;
    freelocale(hosts);
    return newlocale(LC_ALL_MASK, "C", nullptr);
  }();
  return chosen;
}

}  // namespace

FitsType fits_type_of(weft_dtype dtype) {
  using Pair = std::array<FitsType, 2>;
  if (dtype.code == WEFT_FLOAT)
    return dtype.bits == 32 ? FitsType{TFLOAT, FLOAT_IMG} : FitsType{TDOUBLE, DOUBLE_IMG};
  const int sign = dtype.code == WEFT_INT ? 1 : 0;
  if (dtype.bits == 8) return Pair{{{TBYTE, BYTE_IMG}, {TSBYTE, SBYTE_IMG}}}[sign];
  if (dtype.bits == 16) return Pair{{{TUSHORT, USHORT_IMG}, {TSHORT, SHORT_IMG}}}[sign];
  if (dtype.bits == 32) return Pair{{{TUINT, ULONG_IMG}, {TINT, LONG_IMG}}}[sign];
  return Pair{{{TULONGLONG, ULONGLONG_IMG}, {TLONGLONG, LONGLONG_IMG}}}[sign];
}

void make_printable_ascii(std::string& card) {
  std::ranges::replace_if(card, [](unsigned char code) { return code < ' ' || code > '~'; }, '?');
}

int class_of_card(std::string card) {
  card.resize(fits_card, ' ');
  // cfitsio counts its own two comments about FITS as structure.
  return card.starts_with("COMMENT ") ? TYP_COMM_KEY : fits_get_keyclass(card.data());
}

CfitsioScope::CfitsioScope() {
  static std::recursive_mutex library;
  // cfitsio would set itself up on first use, which is not safe on two threads at once.
  [[maybe_unused]] static const int status = fits_init_cfitsio();
  if (fits_is_reentrant() == 0) lock_ = std::unique_lock(library);
  hosts_locale_ = uselocale(locale_for_cfitsio());
  fits_write_errmark();
}

CfitsioScope::~CfitsioScope() {
  uselocale(hosts_locale_);
  fits_clear_errmark();
}

FitsFile::FitsFile() : written_(&memory_, [](void** memory) { std::free(*memory); }) {
  constexpr std::size_t growth = 1 << 18;
  fitsfile* file = nullptr;
  int status = 0;
  check(fits_create_memfile(&file, &memory_, &size_, growth, std::realloc, &status));
  file_.reset(file);
}

FitsFile::FitsFile(std::string_view blocks)
    : memory_(const_cast<char*>(blocks.data())), size_(blocks.size()) {
  fitsfile* file = nullptr;
  int status = 0;
  ffomem(&file, "input", READONLY, &memory_, &size_, 0, nullptr, &status);
  file_.reset(file);
  check(status);
}

void FitsFile::close(fitsfile* file) {
  int ignored = 0;
  fits_close_file(file, &ignored);
}

void FitsFile::check(int status) {
  if (status <= 0) return;
  if (status == END_OF_FILE || status == READ_ERROR) throw Truncated();
  if (status == MEMORY_ALLOCATION) throw std::bad_alloc();
  std::array<char, FLEN_STATUS> cause{};
  fits_get_errstatus(status, cause.data());
  if (status >= HEADER_NOT_EMPTY && status <= BAD_HEAP_PTR) {
    throw Error(concat("a header in it breaks the FITS standard (", cause.data(),
                       "); mend it, or export it again"));
  }
  constexpr int bad_rice_code = 1;
  if (status == DATA_DECOMPRESSION_ERR || status == bad_rice_code)
    throw Error("it is damaged (a tile cannot be unpacked); copy or export it again");
  throw Error(concat("cfitsio cannot handle it (", cause.data(), "); save it as a plain image"));
}

FitsFile::Extent FitsFile::extent() const {
  Extent offsets;
  call(fits_get_hduaddrll, &offsets.header, &offsets.data, &offsets.end);
  return offsets;
}

bool FitsFile::is_compressed() const {
  int ignored = 0;
  return fits_is_compressed_image(get(), &ignored) != 0;
}

bool FitsFile::has_column(std::string name) const {
  int column = 0;
  int status = 0;
  return fits_get_colnum(get(), CASEINSEN, name.data(), &column, &status) == 0;
}

std::vector<Index> FitsFile::shape() const {
  int axes = 0;
  call(fits_get_img_dim, &axes);
  std::vector<LONGLONG> extents(std::max(axes, 0));
  call(fits_get_img_sizell, axes, extents.data());
  return {extents.rbegin(), extents.rend()};
}

std::string FitsFile::text(const std::string& key, const char* otherwise) const {
  std::array<char, FLEN_VALUE> value{};
  int status = 0;
  fits_read_key(get(), TSTRING, key.c_str(), value.data(), nullptr, &status);
  return status == 0 ? value.data() : otherwise;
}

double FitsFile::number(const std::string& key, double otherwise) const {
  if (!text(key).empty()) call(fits_read_key, TDOUBLE, key.c_str(), &otherwise, nullptr);
  return otherwise;
}

std::string FitsFile::cards() const {
  int count = 0;
  int position = 0;
  call(fits_get_hdrpos, &count, &position);
  // On a new image, is_compressed() would make cfitsio allocate all of its pixels.
  const bool is_table = !written_ && is_compressed();
  std::string lines;
  for (int number = 1; number <= count; ++number) {
    std::array<char, FLEN_CARD> record{};
    call(fits_read_record, number, record.data());
    std::string card = record.data();
    make_printable_ascii(card);
    const int kind = is_table ? class_of_card(card) : TYP_USER_KEY;
    if (kind == TYP_STRUC_KEY || kind == TYP_CMPRS_KEY) continue;
    if (is_table && card.starts_with("ZMASKCMP")) continue;
    lines.append(card) += '\n';
  }
  return lines;
}

}  // namespace weft::formats
