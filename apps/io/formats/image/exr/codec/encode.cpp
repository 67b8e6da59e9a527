#include <ImfChannelList.h>
#include <ImfIntAttribute.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfPartType.h>
#include <ImfVersion.h>

#include <algorithm>

#include "files/text.hpp"
#include "formats/image/exr/codec/alpha.hpp"
#include "formats/image/exr/codec/exr.hpp"
#include "formats/image/exr/codec/parts.hpp"
#include "formats/image/exr/codec/streams.hpp"
#include "image/originals.hpp"
#include "samples/samples.hpp"

namespace weft::formats {
namespace {

/// The attribute `exr`.
struct ExrInput {
  explicit ExrInput(const Options& kept) {
    if (const auto* number = find_item<Index>(kept, "part")) part = static_cast<int>(*number);
    if (const auto* level = find_item<double>(kept, "glow")) glow = static_cast<float>(*level);
    if (const auto* names = find_item<Value::List>(kept, "channels")) {
      for (const Value& name : *names) {
        if (const auto* text = name.get_if<std::string>()) channels.push_back(from_hex(*text));
      }
    }
    if (const auto* text = find_item<std::string>(kept, "header")) {
      const std::string bytes = from_hex(*text);
      ExrReader stream(bytes);
      int version = Imf::EXR_VERSION;
      header.readFrom(stream, version);
    }
  }

  int part = 0;
  float glow = 0;
  std::vector<std::string> channels;
  Imf::Header header;
};

/// The input's names if they are as many, and else the usual ones in the input's layer.
std::vector<std::string> channel_names(const std::vector<std::string>& own, const Image& image) {
  const Index count = image.tensor.shape(2);
  if (std::ssize(own) == count) return own;
  const bool has_alpha = image.alpha != Alpha::none;
  const Index colours = count - (has_alpha ? 1 : 0);
  if (colours != 1 && colours != 3) refuse_shape(image.tensor, "grey or RGB, and perhaps alpha");
  const std::string prefix = own.empty() ? "" : own[0].substr(0, own[0].rfind('.') + 1);
  std::vector<std::string> names;
  for (const char letter : std::string_view(colours == 1 ? "Y" : "RGB"))
    names.push_back(prefix + letter);
  if (has_alpha) names.push_back(prefix + 'A');
  return names;
}

/// Whether a channel comes out of that compression as it went in.
bool is_lossless(Imf::Compression compression, Imf::PixelType type) {
  if (compression == Imf::PXR24_COMPRESSION) return type != Imf::FLOAT;
  if (compression == Imf::B44_COMPRESSION || compression == Imf::B44A_COMPRESSION)
    return type != Imf::HALF;
  return compression <= Imf::PIZ_COMPRESSION;
}

/// The picture's channels keep their types, unless the values have outgrown them.
Imf::PixelType type_for(const Imf::Channel* own, ValueRange extremes) {
  if (own == nullptr) return Imf::FLOAT;
  const bool is_outgrown =
      own->type == Imf::HALF && std::max(-extremes.low, extremes.high) > HALF_MAX;
  return is_outgrown ? Imf::FLOAT : own->type;
}

Imf::Header header_for(const ExrInput& input, const ExrPicture& picture, bool has_passes) {
  Imf::Header header = input.header;
  if (!header.hasType())
    header.setType(header.hasTileDescription() ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);

  const Imf::ChannelList& own = input.header.channels();
  Imf::ChannelList& channels = header.channels() = {};
  const ValueRange extremes = own.begin() != own.end() ? extremes_of(picture.pixels) : ValueRange();
  for (const std::string& name : picture.channels) {
    const Imf::Channel* before = own.findChannel(name);
    channels.insert(
        name, Imf::Channel(type_for(before, extremes), 1, 1, before != nullptr && before->pLinear));
  }
  for (auto pass = own.begin(); has_passes && pass != own.end(); ++pass) {
    if (std::ranges::count(input.channels, pass.name()) > 0) continue;
    if (channels.findChannel(pass.name()) != nullptr) {
      throw InputError(concat("the result has more channels than the input's layer, and would ",
                              "replace its ", excerpt(pass.name()), "; write another format"));
    }
    channels.insert(pass.name(), pass.channel());
    if (!is_lossless(header.compression(), pass.channel().type))
      header.compression() = Imf::ZIP_COMPRESSION;
  }
  return header;
}

std::string write_exr(const Image& image, const FileOptions& options) {
  // Wavelet coefficients are no picture: they need all their bits, also where alpha's are 0.
  const auto* levels = find_item<Index>(image.attributes, "levels");
  const bool is_picture = levels == nullptr || *levels == 0;
  const auto* kept = find_item<Options>(image.attributes, "exr");
  ExrInput input(kept != nullptr && is_picture ? *kept : Options());

  const Imath::Box2i window = input.header.dataWindow();
  const bool has_same_size = !input.channels.empty() && rows_in(window) == image.tensor.shape(0) &&
                             columns_in(window) == image.tensor.shape(1);
  if (!has_same_size) {
    input.header.dataWindow() = input.header.displayWindow() = {
        {0, 0},
        {static_cast<int>(image.tensor.shape(1) - 1), static_cast<int>(image.tensor.shape(0) - 1)}};
  }
  const auto* passes = find_item<std::string>(image.attributes, "other-passes");
  const auto original = passes != nullptr && has_same_size ? find_original(image) : nullptr;
  if (passes != nullptr && !original) {
    options.note(concat(
        "lacks the input's other passes (", *passes, "), since ",
        has_same_size ? "that file is not part of this run" : "they do not match the result"));
  }

  const bool has_alpha = image.alpha != Alpha::none;
  if (has_alpha && !is_picture) input.header.insert(straight_mark, Imf::IntAttribute(1));
  const ExrPicture picture{image.tensor, channel_names(input.channels, image),
                           has_alpha && is_picture && is_opacity(image.tensor), input.glow};
  ExrReader source(original ? original->bytes : "");
  const auto from = original ? std::make_unique<Imf::MultiPartInputFile>(source, 0) : nullptr;
  std::vector<Imf::Header> headers(from ? from->parts() : 1);
  const int own_part = from ? input.part : 0;
  for (int part = 0; part < std::ssize(headers); ++part) {
    headers[part] =
        part == own_part ? header_for(input, picture, from != nullptr) : from->header(part);
  }

  ExrWriter stream;
  {  // The file is complete once it is closed.
    Imf::MultiPartOutputFile to(stream, headers.data(), static_cast<int>(headers.size()), false, 0);
    for (int part = 0; part < to.parts(); ++part) {
      if (part == own_part) {
        write_part(to, part, picture, from.get());
      } else {
        copy_part(to, part, *from);
      }
    }
  }
  return std::move(stream.content);
}

}  // namespace

std::string encode_exr(const Image& image, std::string_view, const FileOptions& options) {
  try {
    return write_exr(image, options);
  } catch (const Iex::BaseExc& failure) {
    throw InputError("the EXR input that it copies from is " + damage_in(failure));
  }
}

}  // namespace weft::formats
