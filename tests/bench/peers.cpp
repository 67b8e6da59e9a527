#include "bench/peers.hpp"

#include <weft/stopwatch.hpp>

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/photo.hpp>

#include <limits>

#include "check/support/process.hpp"
#include "support/raster_files.hpp"

namespace weft::bench {
namespace {

using namespace test;

cv::Mat to_mat(const Raster& raster) {
  const test::Packed packed(raster);
  return cv::Mat(static_cast<int>(raster.height), static_cast<int>(raster.width),
                 CV_8UC(static_cast<int>(raster.channels)), packed.tensor().data<std::uint8_t>())
      .clone();
}

Raster to_raster(const cv::Mat& image) {
  return Raster(Tensor(image.data, {image.rows, image.cols, image.channels()}));
}

}  // namespace

Raster enlarge(const Raster& photo, Index side) {
  cv::Mat large;
  cv::resize(to_mat(photo), large, cv::Size(cv::Size2l(side, side)), 0, 0, cv::INTER_CUBIC);
  return to_raster(large);
}

Timed seamless_clone(const Scene& scene, bool mixes, int threads) {
  cv::setNumThreads(threads);
  const cv::Mat source = to_mat(scene.source);
  const cv::Mat mask = to_mat(scene.mask);
  const cv::Mat target = to_mat(scene.target);
  const cv::Rect box = cv::boundingRect(mask);
  const cv::Point centre(box.x + box.width / 2, box.y + box.height / 2);

  cv::Mat result;
  const Stopwatch stopwatch;
  cv::seamlessClone(source, target, mask, centre, result,
                    mixes ? cv::MIXED_CLONE : cv::NORMAL_CLONE);
  const double seconds = stopwatch.seconds();
  return {"cv::seamlessClone " CV_VERSION, seconds, to_raster(result)};
}

Timed fpie(const Scene& scene, int threads, const std::filesystem::path& program) {
  const test::Scratch folder;
  save(scene.source, folder / "s.png");
  save(scene.mask, folder / "m.png");
  save(scene.target, folder / "t.png");
  const auto seconds_for = [&](const Words& choice, const char* sweeps) {
    const Words command{program.string(),
                        "-s",
                        "s.png",
                        "-m",
                        "m.png",
                        "-t",
                        "t.png",
                        "-o",
                        "o.png",
                        "-g",
                        "src",
                        "-n",
                        sweeps,
                        "-c",
                        std::to_string(threads)};
    const test::Outcome outcome = test::Process(command + choice, folder.path()).wait();
    const std::string label = "Time elapsed: ";
    const std::size_t at = outcome.out.find(label);
    return at == std::string::npos ? std::numeric_limits<double>::infinity()
                                   : std::stod(outcome.out.substr(at + label.size()));
  };

  Words fastest;
  double best = std::numeric_limits<double>::infinity();
  for (const char* backend : {"numpy", "numba", "taichi-cpu", "gcc", "openmp"}) {
    for (const char* method : {"equ", "grid"}) {
      const Words choice{"-b", backend, "--method", method};
      if (const double seconds = seconds_for(choice, "100"); seconds < best) {
        best = seconds;
        fastest = choice;
      }
    }
  }
  if (fastest.empty()) throw Error("no backend of " + program.string() + " runs");
  const double seconds = seconds_for(fastest, "5000");
  return {"fpie " + join(fastest, " "), seconds, test::load(folder / "o.png")};
}

}  // namespace weft::bench
