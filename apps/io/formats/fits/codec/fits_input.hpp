// Finds the image that the user means among the HDUs of a file.
#pragma once

#include "formats/fits/codec/fits_file.hpp"
#include "formats/fits/fits.hpp"

namespace weft::formats {

class FitsInput {
 public:
  /// Moves to the one image that `wanted` means, or throws Error. All HDUs are visited, so that a
  /// file that is cut short is refused wherever the cut is.
  FitsInput(std::string_view content, const std::string& wanted);

  [[nodiscard]] const FitsFile& file() const { return file_; }
  [[nodiscard]] int hdu() const { return hdu_; }

  /// The content in whole blocks, for another thread to open.
  [[nodiscard]] std::string_view blocks() const { return blocks_; }

  /// The primary HDU's cards, if it has no image or the image inherits them.
  [[nodiscard]] const std::string& primary_cards() const { return primary_cards_; }

 private:
  [[nodiscard]] bool has_image() const;
  [[nodiscard]] bool extension_follows() const;
  void require_whole() const;

  std::string_view content_;
  OwnedData padded_;
  std::string_view blocks_;
  FitsFile file_;
  int hdu_ = 0;
  std::string primary_cards_;
};

OwnedData read_fits(std::string_view content, const FileOptions& options);
void write_fits(const Data& data, const Sink& sink);
Source rewrite_fits(std::string_view original, const FileOptions& read_with, const Tensor& image);

}  // namespace weft::formats
