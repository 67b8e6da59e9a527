#include <algorithms/flip/preview.hpp>

#include <algorithm>
#include <bit>

namespace weft::flip {
namespace {

/// Samples along each side of a pixel.
constexpr Index oversampling = 2;

// The camera is turned by 30 degrees, and tilted by 25.
constexpr Vec3 view_right{0.866025F, 0, -0.5F};
constexpr Vec3 view_down{0.211309F, -0.906308F, 0.365998F};
constexpr Vec3 view_away{-0.453154F, -0.422618F, -0.784886F};

constexpr Vec3 to_light{-0.259161F, 0.863868F, 0.431934F};

/// Colours run from 0 to 1.
std::uint64_t sample_of(float depth, Vec3 colour) {
  std::uint64_t sample = std::bit_cast<std::uint32_t>(greater(depth, 0.0F));
  for (int c = 0; c < 3; ++c)
    sample = sample << 8U | static_cast<std::uint8_t>(255 * clamped(colour[c], 0, 1));
  return sample;
}

Vec3 lit(Vec3 colour, Vec3 normal) { return colour * (0.66F + 0.34F * dot(normal, to_light)); }

}  // namespace

Preview::Preview(const Scene& scene, int width)
    : cells_(scene.cells()),
      cell_size_(static_cast<float>(scene.options.cell_size)),
      width_(oversampling * width) {
  const float fall = length(scene.gravity) * cells_.y;
  brisk_speed_ = cell_size_ * (fall > 0 ? std::sqrt(2 * fall) : length(cells_));
  const auto extent = [&](Vec3 along) {
    return dot(cells_, {magnitude(along.x), magnitude(along.y), magnitude(along.z)});
  };
  const float aspect = std::clamp(extent(view_down) / extent(view_right), 0.4F, 0.9F);
  height_ = 2 * oversampling *
            std::lround(aspect * static_cast<float>(width) / 2);  // Even, as video wants.
  scale_ = lesser(static_cast<float>(width_) / extent(view_right),
                  static_cast<float>(height_) / extent(view_down)) *
           0.97F;
  for (Index i = 0; i < width_ * height_; ++i)
    background_.push_back(background_at(i % width_, i / width_, scene.room().obstacles));
}

Vec3 Preview::project(Vec3 point) const {
  const Vec3 offset = point - cells_ * 0.5F;
  return {dot(offset, view_right) * scale_ + static_cast<float>(width_) / 2,
          dot(offset, view_down) * scale_ + static_cast<float>(height_) / 2,
          dot(offset, view_away) + length(cells_)};
}

Preview::Sample Preview::background_at(Index x, Index y, const Obstacles& obstacles) const {
  const Vec3 eye = cells_ * 0.5F - view_away * length(cells_) +
                   view_right * (static_cast<float>(2 * x + 1 - width_) / 2 / scale_) +
                   view_down * (static_cast<float>(2 * y + 1 - height_) / 2 / scale_);
  // The ray comes in through the near walls, and ends on the floor or on a far one.
  float near = 0;
  float far = HUGE_VALF;
  int wall = 0;
  for (int a = 0; a < 3; ++a) {
    near = greater(near, (cells_[a] - 1 - eye[a]) / view_away[a]);
    if ((1 - eye[a]) / view_away[a] < far) far = (1 - eye[wall = a]) / view_away[a];
  }
  if (near >= far) return sample_of(HUGE_VALF, Vec3::all(1));

  float depth = near;
  for (int step = 0; step < 500 && depth < far; ++step) {
    const Vec3 point = eye + view_away * depth;
    const float distance = obstacles.distance(point);
    if (distance < 0.01F)
      return sample_of(depth, lit({0.85F, 0.55F, 0.3F}, obstacles.normal(point)));
    depth += distance;
  }
  const Vec3 tile = (eye + view_away * far) * (8 / std::max({cells_.x, cells_.y, cells_.z}));
  const bool is_dark =
      (static_cast<int>(tile[(wall + 1) % 3]) + static_cast<int>(tile[(wall + 2) % 3])) % 2 != 0;
  return sample_of(far + 1,
                   Vec3::all(is_dark ? 0.42F : 0.46F) + lit(Vec3::all(0.48F), Vec3::unit(wall)));
}

Vec3 Preview::shade(const Vertex& vertex) const {
  const float speed = lesser(length(vertex.velocity) / brisk_speed_, 1.0F);
  const Vec3 colour = Vec3{0.1F, 0.42F, 0.8F} + Vec3{0.6F, 0.48F, 0.2F} * speed;
  const float glint =
      std::pow(greater(dot(vertex.normal, normalised(to_light - view_away, {})), 0.0F), 40.0F);
  const float grazing = 1 - magnitude(dot(vertex.normal, view_away));
  return lit(colour, vertex.normal) + Vec3::all(0.5F * glint + 0.25F * grazing * grazing * grazing);
}

void Preview::fill(const std::array<Vec3, 3>& points, const std::array<Vec3, 3>& colours) {
  // Twice the area of the triangle with a point in place of corner c. Those that face us are
  // positive.
  const auto area = [&](int c, float x, float y) {
    const Vec3& from = points[(c + 1) % 3];
    const Vec3& to = points[(c + 2) % 3];
    return (to.x - x) * (from.y - y) - (from.x - x) * (to.y - y);
  };
  const float whole = area(0, points[0].x, points[0].y);
  if (whole <= 0) return;
  const auto covered = [&](int axis, Index size) {
    const auto [least, most] = std::minmax({points[0][axis], points[1][axis], points[2][axis]});
    return Interval{static_cast<Index>(least + 0.499F), static_cast<Index>(most + 0.501F)} &
           Interval{0, size};
  };
  const Interval xs = covered(0, width_);
  const Interval ys = covered(1, height_);
  for (Index y = ys.begin; y < ys.end; ++y) {
    for (Index x = xs.begin; x < xs.end; ++x) {
      const auto share = [&](int c) {
        return area(c, static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F);
      };
      Vec3 shares{share(0), share(1), share(2)};
      if (lesser(lesser(shares.x, shares.y), shares.z) < 0) continue;
      shares = shares * (1 / whole);
      Sample& sample = samples_[y * width_ + x];
      sample = lesser(
          sample, sample_of(dot(shares, {points[0].z, points[1].z, points[2].z}),
                            colours[0] * shares.x + colours[1] * shares.y + colours[2] * shares.z));
    }
  }
}

Tensor Preview::draw(const Mesh& mesh, Communicator& ranks) {
  samples_ = background_;
  std::vector<Vec3> points;
  std::vector<Vec3> colours;
  for (const Vertex& vertex : mesh.vertices) {
    points.push_back(project(vertex.position * (1 / cell_size_)));
    colours.push_back(shade(vertex));
  }
  for (auto c = mesh.corners.begin(); c != mesh.corners.end(); c += 3) {
    fill({points[c[0]], points[c[1]], points[c[2]]}, {colours[c[0]], colours[c[1]], colours[c[2]]});
  }

  const std::vector<Index> shape{height_ / oversampling, width_ / oversampling, 3};
  if (ranks.rank() > 0) {
    ranks.exchange(std::as_bytes(std::span(samples_)), 0, {}, Communicator::nobody);
    return Tensor(pixels_.data(), shape).rows(shape[0], 0);
  }
  std::vector<Sample> other(ranks.ranks() > 1 ? samples_.size() : 0);
  for (int rank = 1; rank < ranks.ranks(); ++rank) {
    ranks.exchange({}, Communicator::nobody, std::as_writable_bytes(std::span(other)), rank);
    std::ranges::transform(samples_, other, samples_.begin(), lesser<Sample>);
  }
  pixels_.resize(shape[0] * shape[1] * 3);
  for (Index y = 0; y < shape[0]; ++y) {
    for (Index x = 0; x < shape[1]; ++x) {
      const Sample* four = &samples_[oversampling * (y * width_ + x)];
      for (int c = 0; c < 3; ++c) {
        const auto part = [&](Index offset) { return four[offset] >> (16 - 8 * c) & 255U; };
        pixels_[(y * shape[1] + x) * 3 + c] =
            (part(0) + part(1) + part(width_) + part(width_ + 1) + 2) / 4;
      }
    }
  }
  return {pixels_.data(), shape};
}

}  // namespace weft::flip
