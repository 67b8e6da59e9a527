#include "formats/image/tiff/codec/tags.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace weft::formats::tiff {
namespace {

bool is_bytes(TIFFDataType type) {
  return type == TIFF_ASCII || type == TIFF_BYTE || type == TIFF_UNDEFINED;
}

/// Calls `visit` with a zero of the type in which libtiff passes the field's values.
template <class Visit>
void visit_field(const TIFFField* field, const Visit& visit) {
  const TIFFDataType type = TIFFFieldDataType(field);
  const auto is_among = [&](std::initializer_list<TIFFDataType> types) {
    return std::ranges::count(types, type) > 0;
  };
  const std::uint8_t code =
      is_among({TIFF_RATIONAL, TIFF_SRATIONAL, TIFF_FLOAT, TIFF_DOUBLE}) ? WEFT_FLOAT
      : is_among({TIFF_SBYTE, TIFF_SSHORT, TIFF_SLONG, TIFF_SLONG8})     ? WEFT_INT
                                                                         : WEFT_UINT;
  const auto bits = static_cast<std::uint8_t>(8 * TIFFFieldSetGetSize(field));
  if (bits > 0) visit_type(Tensor(nullptr, {code, bits, 1}, {0}), visit);
}

Tag read_tag(const File& file, std::uint32_t number, const TIFFField* field) {
  Tag tag{TIFFFieldDataType(field)};
  Index count = TIFFFieldReadCount(field);
  alignas(double) std::array<char, sizeof(double)> single{};
  const char* values = nullptr;
  const auto get_counted = [&](auto own_count) {
    TIFFGetField(file, number, &own_count, &values);
    count = own_count;
  };
  if (TIFFFieldPassCount(field) != 0) {
    count == TIFF_VARIABLE2 ? get_counted(std::uint32_t{}) : get_counted(std::uint16_t{});
  } else if (tag.type == TIFF_ASCII) {
    values = file.get(number, "");
    count = std::ssize(std::string_view(values));
  } else if (count == 1) {
    TIFFGetField(file, number, single.data());
    values = single.data();
  } else if (count > 1 && number != TIFFTAG_DOTRANGE) {  // That one has a signature of its own.
    TIFFGetField(file, number, &values);
  }
  if (values == nullptr) return tag;
  if (is_bytes(tag.type)) {
    tag.bytes.assign(values, count);
    if (tag.type == TIFF_ASCII) tag.bytes.erase(tag.bytes.find_last_not_of('\0') + 1);
  } else {
    visit_field(field, [&]<class T>(T) {
      const auto* first = reinterpret_cast<const T*>(values);
      tag.numbers.assign(first, first + count);
    });
  }
  return tag;
}

template <class T>
void write_values(Writer& file, const TIFFField* field, const T* values, std::size_t count) {
  const std::uint32_t number = TIFFFieldTag(field);
  const int wanted = TIFFFieldWriteCount(field);
  if (count == 0) return;
  if (TIFFFieldPassCount(field) != 0) {
    TIFFSetField(file, number, static_cast<std::uint32_t>(count), values);
  } else if (TIFFFieldDataType(field) == TIFF_ASCII) {
    TIFFSetField(file, number, values);
  } else if (wanted == static_cast<Index>(count)) {
    count == 1 ? TIFFSetField(file, number, *values) : TIFFSetField(file, number, values);
  }
}

const TIFFField* field_for(Writer& file, std::uint32_t number, TIFFDataType type) {
  if (const TIFFField* known = TIFFFindField(file, number, TIFF_ANY)) return known;
  const TIFFFieldInfo info{number, TIFF_VARIABLE2,          TIFF_VARIABLE2, type, FIELD_CUSTOM, 1,
                           1,      const_cast<char*>("tag")};
  file.check(TIFFMergeFieldInfo(file, &info, 1) == 0);
  return TIFFFindField(file, number, TIFF_ANY);
}

void write_tag(Writer& file, std::uint32_t number, const Tag& tag) {
  const TIFFField* field = field_for(file, number, tag.type);
  const TIFFDataType type = TIFFFieldDataType(field);
  if (is_bytes(type) != is_bytes(tag.type)) return;
  if (is_bytes(type)) {
    write_values(file, field, tag.bytes.c_str(), tag.bytes.size() + (type == TIFF_ASCII ? 1 : 0));
    return;
  }
  visit_field(field, [&]<class T>(T) {
    const auto fits = [&](double value) {
      if (type == TIFF_DOUBLE) return true;
      const double least = type == TIFF_RATIONAL ? 0 : std::numeric_limits<T>::lowest();
      return value >= least && value < static_cast<double>(std::numeric_limits<T>::max()) + 1;
    };
    if (!std::ranges::all_of(tag.numbers, fits)) return;
    const std::vector<T> values(tag.numbers.begin(), tag.numbers.end());
    write_values(file, field, values.data(), values.size());
  });
}

}  // namespace

std::string_view bytes_of(const Tags& tags, std::uint32_t number) {
  const auto found = tags.find(number);
  return found != tags.end() ? std::string_view(found->second.bytes) : "";
}

Tags read_tags(const File& file) {
  Tags tags;
  for (int i = 0; i < TIFFGetTagListCount(file); ++i) {
    const std::uint32_t number = TIFFGetTagListEntry(file, i);
    if (const TIFFField* field = TIFFFindField(file, number, TIFF_ANY))
      tags[number] = read_tag(file, number, field);
  }
  return tags;
}

void write_tags(Writer& file, const Tags& tags) {
  for (const auto& [number, tag] : tags) write_tag(file, number, tag);
}

}  // namespace weft::formats::tiff
