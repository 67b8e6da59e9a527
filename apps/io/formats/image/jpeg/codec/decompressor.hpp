// libjpeg's decompressor, with a record of the damage that it meets and works around.
#pragma once

#include "formats/image/jpeg/codec/jpeg.hpp"

namespace weft::formats {

class Decompressor : public jpeg_decompress_struct {
 public:
  explicit Decompressor(std::string_view content);
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor() { jpeg_destroy_decompress(this); }

  /// Reads the segments up to the first scan. Throws Error if the rest is too short for the
  /// picture.
  void read_header();

  /// Decodes into dense rows, and reads on to the end marker. Throws Error if data is missing or
  /// wrong. With `is_lossy`, it lets pass the signs of damage that a sound file may have too.
  void read_pixels(const Tensor& pixels, bool is_lossy);

  /// The bytes that have not been read.
  [[nodiscard]] std::string_view rest() const;

 private:
  [[noreturn]] static void on_error(j_common_ptr jpeg);
  static void on_message(j_common_ptr jpeg, int level);

  [[nodiscard]] bool has_all_scans() const;
  [[nodiscard]] bool has_zeroed_stretch(std::string_view scan) const;
  [[nodiscard]] std::string doubt_about(std::string_view scans) const;

  jpeg_error_mgr errors_{};
  bool is_past_header_ = false;
  bool has_run_out_ = false;  // The file ends before the end marker.
  Index stray_bytes_ = 0;     // After a scan, and before the marker that follows it.
  int marker_after_stray_ = 0;
};

}  // namespace weft::formats
