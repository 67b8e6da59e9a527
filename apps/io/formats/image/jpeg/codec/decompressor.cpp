#include "formats/image/jpeg/codec/decompressor.hpp"

#include <jerror.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

namespace weft::formats {

Decompressor::Decompressor(std::string_view content) : jpeg_decompress_struct{} {
  err = jpeg_std_error(&errors_);
  errors_.error_exit = on_error;
  errors_.emit_message = on_message;
  jpeg_create_decompress(this);
  client_data = this;
  jpeg_mem_src(this, reinterpret_cast<const unsigned char*>(content.data()), content.size());
  constexpr unsigned longest_segment = 0xFFFF;
  jpeg_save_markers(this, JPEG_COM, longest_segment);
  for (int n = 0; n < 16; ++n) jpeg_save_markers(this, JPEG_APP0 + n, longest_segment);
}

void Decompressor::on_error(j_common_ptr jpeg) {
  if (static_cast<Decompressor*>(jpeg->client_data)->has_run_out_) throw Truncated();
  switch (jpeg->err->msg_code) {
    case JERR_OUT_OF_MEMORY:
      throw std::bad_alloc();
    case JERR_BAD_PRECISION:
    case JERR_SOF_UNSUPPORTED:
    case JERR_IMAGE_TOO_BIG:
    case JERR_EMPTY_IMAGE:
    case JERR_FRACT_SAMPLE_NOTIMPL:
    case JERR_NOT_COMPILED:
      throw Error(concat("libjpeg does not read this kind of JPEG (", latest_message(jpeg),
                         "); save it as PNG or TIFF"));
    default:
      throw Error(concat("it is damaged (", latest_message(jpeg), "); copy or export it again"));
  }
}

void Decompressor::on_message(j_common_ptr jpeg, int level) {
  if (level >= 0) return;  // A trace, and no warning.
  auto& self = *static_cast<Decompressor*>(jpeg->client_data);
  switch (jpeg->err->msg_code) {
    case JWRN_ADOBE_XFORM:
    case JWRN_BOGUS_ICC:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL:
      return;  // These do not affect the pixels.
    case JWRN_JPEG_EOF:
      self.has_run_out_ = true;  // Another warning follows if any pixels are missing.
      return;
    case JWRN_EXTRANEOUS_DATA:
      if (!self.is_past_header_ || self.stray_bytes_ > 0) return;
      self.stray_bytes_ = jpeg->err->msg_parm.i[0];
      self.marker_after_stray_ = jpeg->err->msg_parm.i[1];
      return;
    default:
      on_error(jpeg);
  }
}

std::string_view Decompressor::rest() const {
  if (has_run_out_) return {};
  return {reinterpret_cast<const char*>(src->next_input_byte), src->bytes_in_buffer};
}

void Decompressor::read_header() {
  jpeg_read_header(this, TRUE);
  is_past_header_ = true;
  Index blocks = 0;
  for (const jpeg_component_info& component : std::span(comp_info, num_components))
    blocks += Index{component.width_in_blocks} * component.height_in_blocks;
  if (arith_code == 0 && 8 * std::ssize(rest()) < blocks) {  // A block takes at least one bit.
    throw Error(concat("it is truncated or damaged: ", rest().size(),
                       " bytes of JPEG data cannot hold ", image_width, " x ", image_height,
                       " pixels; copy or export it again"));
  }
}

void Decompressor::read_pixels(const Tensor& pixels, bool is_lossy) {
  std::string_view scans = rest();
  jpeg_start_decompress(this);
  std::vector<JSAMPROW> rows(output_height);
  for (Index y = 0; JSAMPROW & row : rows) row = pixels.data<JSAMPLE>() + y++ * pixels.stride(0);
  while (output_scanline < output_height)
    jpeg_read_scanlines(this, &rows[output_scanline], output_height - output_scanline);
  while (jpeg_input_complete(this) == 0) jpeg_consume_input(this);

  // Only Huffman codes show that a file with no end marker has all its pixels.
  if (has_run_out_ && (arith_code != 0 || !has_all_scans())) throw Truncated();
  if (!has_run_out_) scans.remove_suffix(std::min(rest().size() + 2, scans.size()));
  const std::string doubt = doubt_about(scans);
  if (doubt.empty() || is_lossy) return;
  throw Error(concat("its JPEG data is damaged: ", doubt,
                     "; copy it again, or give --lossy if the picture looks right"));
}

/// Whether each component has had a scan, and in a progressive file every coefficient its last bit.
bool Decompressor::has_all_scans() const {
  for (int c = 0; c < num_components; ++c) {
    if (comp_info[c].quant_table == nullptr) return false;
    if (coef_bits != nullptr && std::ranges::count(coef_bits[c], 0) < DCTSIZE2) return false;
  }
  return true;
}

/// Whether a file's only scan has a run of zeros, as a lost disk sector leaves. Zeros are valid
/// codes, but occur in a real picture only if the first code of the luma table ends a block.
bool Decompressor::has_zeroed_stretch(std::string_view scan) const {
  const JHUFF_TBL* luma = ac_huff_tbl_ptrs[0];
  if (input_scan_number != 1 || arith_code != 0 || luma == nullptr || luma->huffval[0] == 0)
    return false;
  const std::string zeros(256, '\0');
  return memmem(scan.data(), scan.size(), zeros.data(), zeros.size()) != nullptr;
}

/// Describes a sign of damage in the coded data; empty if there is none.
std::string Decompressor::doubt_about(std::string_view scans) const {
  if (!has_all_scans()) return "its last scans are missing";
  const Index trailing_zeros = std::ssize(scans) - (scans.find_last_not_of('\0') + 1);
  if (has_zeroed_stretch(scans.substr(0, scans.size() - trailing_zeros)))
    return "a stretch of it is all zeros";
  // Zeros after the last pixel are padding. Zeros that libjpeg took for pixels are lost data.
  constexpr Index read_ahead = 16;
  const Index zeros_used = trailing_zeros - stray_bytes_;
  const bool is_padding =
      marker_after_stray_ == JPEG_EOI && zeros_used >= 0 && zeros_used <= read_ahead;
  return stray_bytes_ == 0 || is_padding ? "" : concat(stray_bytes_, " bytes are left over");
}

}  // namespace weft::formats
