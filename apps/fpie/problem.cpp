#include "problem.hpp"

#include <algorithm>
#include <iostream>

#include "files/stop.hpp"
#include "formats/data_file.hpp"
#include "image/pixels.hpp"
#include "samples/samples.hpp"

namespace weft::fpie {
namespace {

formats::OwnedData read_picture(const std::filesystem::path& path) {
  try {
    return formats::read_data(path, {{PortKind::image}}, {}, formats::Paging::at_once).data;
  } catch (const InputError& failure) {
    const bool names_flag = std::string_view(failure.what()).find(" --") != std::string_view::npos;
    throw InputError(concat(failure.what(), names_flag ? " (`weft poisson` has that flag)" : ""));
  }
}

formats::OwnedData as_rgb(formats::OwnedData picture, weft_dtype dtype) {
  const formats::OwnedData rgb = formats::converted_pixels(picture.tensor, dtype, 3);
  picture.tensor = rgb.tensor;
  picture.memory.insert(picture.memory.end(), rgb.memory.begin(), rgb.memory.end());
  return picture;
}

/// fpie takes three channels of 8 bits, whatever the file has. It keeps the high byte of 16 bits.
formats::OwnedData as_rgb8(formats::OwnedData picture) {
  Tensor& pixels = picture.tensor;
  if (pixels.holds<std::uint16_t>()) {
    pixels = Tensor(pixels.bytes() + 1, dtype_of<std::uint8_t>(), pixels.shape(),
                    {2 * pixels.stride(0), 2 * pixels.stride(1), 2 * pixels.stride(2)});
  }
  return as_rgb(std::move(picture), dtype_of<std::uint8_t>());
}

/// Whether its wholly transparent pixels are of more than one colour.
bool hides_something(const Tensor& rgba) {
  return visit_pixel_type(rgba, [&]<class T>(T) {
    const T* erased = nullptr;
    for (const T* pixel = rgba.data<T>(); pixel != rgba.data<T>() + rgba.size(); pixel += 4) {
      if (pixel[3] > 0) continue;
      if (erased != nullptr && !std::equal(pixel, pixel + 3, erased)) return true;
      erased = pixel;
    }
    return false;
  });
}

}  // namespace

bool inputs_exist(const Command& command, Communicator& ranks) {
  for (const auto& [name, path] :
       {std::pair{"Source", command.source}, {"Target", command.target}}) {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) continue;
    const std::string line = concat(name, " image ", path, " not found.");
    std::cout << line << '\n';
    ranks.fail(WEFT_FAILED, line.c_str());
    return false;
  }
  return true;
}

// A GeoTIFF with missing pixels is read as floats, and must stay so for its holes to be kept.
formats::OwnedData as_picture(formats::OwnedData picture, const char* name) {
  if (picture.tensor.dtype().code != WEFT_FLOAT) return as_rgb8(std::move(picture));
  if (find_item<std::string>(picture.attributes, "integers") != nullptr)
    return as_rgb(std::move(picture), dtype_of<float>());
  const auto [low, high] = formats::extremes_of(picture.tensor);
  if (high > 8 && find_item<Index>(picture.attributes, "white") == nullptr) {
    throw InputError(concat("the ", name, " holds floats from ", low, " to ", high,
                            ", and white is 1; use `weft poisson` with --range"));
  }
  return as_rgb8(std::move(picture));
}

formats::OwnedData read_source(const Command& command) {
  return as_picture(read_picture(command.source), "source");
}

// fpie drops the target's alpha and depth. That must not bring back what was erased, or spoil the
// only copy.
formats::OwnedData read_target(const Command& command) {
  formats::OwnedData whole = read_picture(command.target);
  const bool is_in_place = formats::real_path(command.target) == formats::real_path(command.output);
  const bool has_alpha = whole.tensor.shape(2) == 4;
  if (is_in_place && (has_alpha || whole.tensor.dtype().bits > 8)) {
    throw InputError(
        "the output would replace the target, and lose its alpha or depth; write to another file, "
        "or use `weft poisson`");
  }
  if (has_alpha && hides_something(whole.tensor)) {
    throw InputError(
        "the target's transparent pixels would show again; use `weft poisson`, which keeps alpha");
  }
  return as_picture(std::move(whole), "target");
}

void check_output(const Command& command) {
  formats::output_format(command.output, {{PortKind::image}});
  for (const std::filesystem::path input : {command.source, command.mask, command.target}) {
    if (!input.empty() && formats::real_path(input) == formats::real_path(command.output)) {
      const formats::ReplacedInput write_check(
          input, formats::output_format(command.output, {{PortKind::image}}), {});
    }
  }
}

void write_picture(const formats::OutputFile& output, const Data& picture) {
  const formats::Source content =
      formats::encode_data(output.path(), PortKind::image, picture, {.is_lossy = true});
  io::check_stop();
  output.write(content);
}

Problem::Problem(const Command& command, formats::OwnedData source, formats::OwnedData target) {
  if (command.mask.empty()) {
    static constexpr std::uint8_t white = 255;
    select(Tensor(&white, source.tensor.shape(), {0, 0, 0}));
  } else {
    select(as_rgb8(read_picture(command.mask)).tensor);
  }
  if (unknowns_ == 0) {
    throw InputError(
        "the mask is empty: inside its border no pixel has a mean of 128 or more; `weft poisson` "
        "also takes 0/1 masks, and masks held in alpha");
  }
  replace(command, std::move(source), std::move(target));
}

void Problem::replace(const Command& command, formats::OwnedData source,
                      formats::OwnedData target) {
  source_ = std::move(source);
  target_ = std::move(target);
  check_crop(source_.tensor, "source", '0', command.h0, command.w0);
  check_crop(target_.tensor, "target", '1', command.h1, command.w1);
}

/// A mean of at least 128 selects a pixel, but never on the mask's border.
void Problem::select(const Tensor& mask) {
  top_ = height_ = mask.shape(0);
  left_ = width_ = mask.shape(1);
  selected_.assign(height_ * width_, 0);
  for (Index y = 1; y + 1 < height_; ++y) {
    for (Index x = 1; x + 1 < width_; ++x) {
      const std::uint8_t* pixel =
          mask.data<std::uint8_t>() + y * mask.stride(0) + x * mask.stride(1);
      if (pixel[0] + pixel[mask.stride(2)] + pixel[2 * mask.stride(2)] < 3 * 128) continue;
      selected_[y * width_ + x] = 1;
      ++unknowns_;
      top_ = std::min(top_, y - 1);
      bottom_ = std::max(bottom_, y + 1);
      left_ = std::min(left_, x - 1);
      right_ = std::max(right_, x + 1);
    }
  }
}

void Problem::check_crop(const Tensor& image, const char* name, char digit, Index row,
                         Index column) const {
  if (top_ + row >= 0 && bottom_ + row < image.shape(0) && left_ + column >= 0 &&
      right_ + column < image.shape(1)) {
    return;
  }
  throw InputError(concat("the mask needs rows ", top_ + row, " to ", bottom_ + row,
                          " and columns ", left_ + column, " to ", right_ + column, " of the ",
                          name, ", which has ", image.shape(0), " rows and ", image.shape(1),
                          " columns; change -h", digit, " and -w", digit,
                          ", or use `weft poisson`, which clips"));
}

void Problem::bind(Operation& poisson) const {
  poisson.port("source") = source_.tensor;
  poisson.port("mask") = Tensor(selected_.data(), {height_, width_});
  poisson.data("target") = target_;
}

Index Problem::variables(const Command& command) const {
  return command.method == "equ" ? unknowns_ + 1 : (bottom_ - top_ + 1) * (right_ - left_ + 1);
}

}  // namespace weft::fpie
