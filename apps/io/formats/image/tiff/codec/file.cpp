#include "formats/image/tiff/codec/file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "files/bytes.hpp"
#include "files/text.hpp"

namespace weft::formats::tiff {
namespace {

template <class Derived>
Derived& file_of(thandle_t handle) {
  return static_cast<Derived&>(*static_cast<File*>(handle));
}

std::string message_of(const char* format, va_list arguments) {
  std::array<char, 120> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text.data();
}

toff_t sought(toff_t offset, int whence, toff_t position, toff_t end) {
  return offset + (whence == SEEK_CUR ? position : whence == SEEK_END ? end : 0);
}

tmsize_t copy_out(std::string_view content, toff_t from, void* to, tmsize_t size) {
  return from < content.size() ? content.copy(static_cast<char*>(to), size, from) : 0;
}

}  // namespace

void File::open(const char* mode, TIFFReadWriteProc read, TIFFReadWriteProc write,
                TIFFSeekProc seek, TIFFSizeProc size, TIFFMapFileProc map) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(
      options.get(),
      [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
        File& file = file_of<File>(self);
        const std::string message = message_of(format, arguments);
        if (!file.has_error()) file.first_error_ = message;
        file.complaints_ += message;
        return 1;
      },
      this);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(),
      [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
        file_of<File>(self).complaints_ += message_of(format, arguments);
        return 1;
      },
      this);
  handle_.reset(TIFFClientOpenExt(
      "TIFF", mode, this, read, write, seek, [](thandle_t) { return 0; }, size, map,
      [](thandle_t, void*, toff_t) {}, options.get()));
  if (!handle_) refuse();
}

bool File::said(std::string_view words) const {
  return complaints_.find(words) != std::string::npos;
}

void File::forget() {
  first_error_.clear();
  complaints_.clear();
}

void File::refuse() const {
  const auto said_any = [&](std::initializer_list<const char*> phrases) {
    return std::ranges::any_of(phrases, [&](const char* words) { return said(words); });
  };
  const std::string reason = printable(has_error() ? first_error_ : complaints_.substr(0, 80));
  if (said_any({"Cannot read TIFF header", "Can not read TIFF directory", "Read error",
                "size for TIFF directory"}) ||
      first_error_.starts_with("IO error"))
    throw Truncated();
  if (!said("Sanity check") &&
      said_any({"not supported", "not implemented", "Cannot handle different", "an not handle",
                "data precision"})) {
    throw Error(
        concat("libtiff cannot read this kind of TIFF (", reason, "); save it another way"));
  }
  throw Error(concat("it is damaged", reason.empty() ? "" : concat(" (", reason, ')'),
                     "; copy or export it again"));
}

Reader::Reader(std::string_view content, bool is_mapped) : content_(content) {
  open(
      is_mapped ? "rh" : "rhm",
      [](thandle_t self, void* to, tmsize_t size) {
        auto& file = file_of<Reader>(self);
        const tmsize_t copied = copy_out(file.content_, file.position_, to, size);
        file.position_ += copied;
        return copied;
      },
      [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; },
      [](thandle_t self, toff_t offset, int whence) {
        auto& file = file_of<Reader>(self);
        return file.position_ = sought(offset, whence, file.position_, file.content_.size());
      },
      [](thandle_t self) -> toff_t { return file_of<Reader>(self).content_.size(); },
      [](thandle_t self, void** first, toff_t* size) {
        const std::string_view all = file_of<Reader>(self).content_;
        *first = const_cast<char*>(all.data());
        *size = all.size();
        return 1;
      });
}

Reader::Reader(std::string_view content, toff_t directory, Index shift)
    : Reader(content, shift == 0) {
  if (TIFFSetSubDirectory(*this, directory) != 1) refuse();
  content_.remove_prefix(std::min<std::size_t>(shift, content.size()));
}

Writer::Writer(Index gap, bool is_big) : gap_(gap) {
  open(
      is_big ? "wl8" : "wl",
      [](thandle_t self, void* to, tmsize_t size) {
        auto& file = file_of<Writer>(self);
        const tmsize_t copied = copy_out(file.content_, file.index(), to, size);
        file.position_ += copied;
        return copied;
      },
      [](thandle_t self, void* from, tmsize_t size) -> tmsize_t {
        auto& file = file_of<Writer>(self);
        try {
          if (!file.is_placing_) {
            file.content_.resize(std::max<std::size_t>(file.content_.size(), file.index()));
            file.content_.replace(file.index(), size, static_cast<const char*>(from), size);
          }
        } catch (const std::bad_alloc&) {
          return -1;
        }
        file.position_ += size;
        return size;
      },
      [](thandle_t self, toff_t offset, int whence) {
        auto& file = file_of<Writer>(self);
        return file.position_ = sought(offset, whence, file.position_, file.end());
      },
      [](thandle_t self) { return file_of<Writer>(self).end(); },
      [](thandle_t, void**, toff_t*) { return 0; });
  content_.resize(header_size);
}

// libtiff puts a new strip at what it is told is the end of the file.
void Writer::place_strip(Index strip, Index size) {
  is_placing_ = true;
  const tmsize_t placed = TIFFWriteRawStrip(*this, strip, content_.data(), size);
  is_placing_ = false;
  check(placed == size);
  next_strip_ += size;
}

void Writer::check(bool is_done) const {
  if (!is_done) throw Error(concat("libtiff failed (", printable(first_error_), ')'));
}

}  // namespace weft::formats::tiff
