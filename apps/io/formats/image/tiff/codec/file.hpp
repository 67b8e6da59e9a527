// A libtiff handle on a file in memory. What libtiff complains of is collected, and not printed.
#pragma once

#include <tiffio.h>
#include <weft/tensor.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace weft::formats::tiff {

class File {
 public:
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  operator TIFF*() const { return handle_.get(); }

  template <class T>
  [[nodiscard]] T get(std::uint32_t tag, T otherwise) const {
    TIFFGetField(*this, tag, &otherwise);
    return otherwise;
  }

  /// Whether a warning or an error since forget() has these words.
  [[nodiscard]] bool said(std::string_view words) const;
  [[nodiscard]] bool has_error() const { return !first_error_.empty(); }
  void forget();

  /// Throws Error, which says whether the file is truncated, damaged or of an unsupported kind.
  [[noreturn]] void refuse() const;

 protected:
  File() = default;
  ~File() = default;

  void open(const char* mode, TIFFReadWriteProc read, TIFFReadWriteProc write, TIFFSeekProc seek,
            TIFFSizeProc size, TIFFMapFileProc map);
  void close() { handle_.reset(); }

  toff_t position_ = 0;
  std::string first_error_, complaints_;

 private:
  std::unique_ptr<TIFF, decltype(&TIFFCleanup)> handle_{nullptr, TIFFCleanup};
};

class Reader : public File {
 public:
  /// Reads only the header.
  explicit Reader(std::string_view content, bool is_mapped = true);

  /// Reads the directory at that offset. Its strips are taken from `shift` bytes further on.
  Reader(std::string_view content, toff_t directory, Index shift);

  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { close(); }

  [[nodiscard]] std::string_view content() const { return content_; }

 private:
  std::string_view content_;
};

/// Makes a little-endian file that is a header, then a gap for the strips, then the directories.
/// The gap is not stored, so the caller can stream the strips from where they are. They lie end to
/// end, as ImageJ needs those of a stack.
class Writer : public File {
 public:
  static constexpr Index header_size = 16;

  explicit Writer(Index gap = 0, bool is_big = false);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { close(); }

  template <class... Values>
  void set(std::uint32_t tag, Values... values) {
    check(TIFFSetField(*this, tag, values...) == 1);
  }

  /// Gives the next `size` bytes of the gap to a strip of the current directory.
  void place_strip(Index strip, Index size);

  /// Throws Error with libtiff's reason.
  void check(bool is_done) const;

  /// The file without the gap.
  [[nodiscard]] const std::string& content() const { return content_; }

 private:
  [[nodiscard]] toff_t end() const { return is_placing_ ? next_strip_ : content_.size() + gap_; }
  [[nodiscard]] toff_t index() const { return position_ - (position_ < header_size ? 0 : gap_); }

  std::string content_;
  Index gap_;
  toff_t next_strip_ = header_size;
  bool is_placing_ = false;
};

}  // namespace weft::formats::tiff
