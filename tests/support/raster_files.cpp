#include "support/raster_files.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

namespace weft::test {
namespace {

/// OpenCV has blue first.
Raster with_red_and_blue_swapped(Raster raster) {
  for (std::size_t i = 0; raster.channels >= 3 && i < raster.samples.size(); i += raster.channels) {
    std::swap(raster.samples[i], raster.samples[i + 2]);
  }
  return raster;
}

}  // namespace

Raster load(const std::filesystem::path& path) {
  const cv::Mat image = cv::imread(path.string(), cv::IMREAD_UNCHANGED);
  if (image.empty()) throw Error("cannot load " + path.string());
  Raster raster(image.cols, image.rows, image.channels(), 8 * static_cast<int>(image.elemSize1()));
  cv::Mat samples(image.size(), CV_64FC(image.channels()), raster.samples.data());
  image.convertTo(samples, CV_64F);
  return with_red_and_blue_swapped(raster);
}

void save(const Raster& raster, const std::filesystem::path& path) {
  Raster swapped = with_red_and_blue_swapped(raster);
  cv::Mat image(static_cast<int>(raster.height), static_cast<int>(raster.width),
                CV_64FC(static_cast<int>(raster.channels)), swapped.samples.data());
  const int integer_depth = raster.bits == 8 ? CV_8U : CV_16U;
  image.convertTo(image, raster.bits > 16 ? CV_32F : integer_depth);
  const std::vector<int> uncompressed{cv::IMWRITE_TIFF_COMPRESSION, 1};
  if (!cv::imwrite(path.string(), image,
                   path.extension() == ".tif" ? uncompressed : std::vector<int>())) {
    throw Error("cannot save " + path.string());
  }
}

}  // namespace weft::test
