// Pong's observation as pixels: a stack of the last four frames of the field, in grey.
//
// A stack has 28 KB, and about 60 pixels of each frame are not black. So frames are never moved or
// cleared whole: only the strips round the ball and the paddles are touched.
#pragma once

#include <environments/pong/step.hpp>

#include <array>

namespace weft::environments::pong {

inline constexpr int stacked_frames = 4;

/// A square frame of `side` x `side` pixels. Each pixel is the mean of its part of the field.
template <int side>
struct Frame {
  static constexpr int size = side * side;
  static constexpr int strip = 4;  // Every sprite fits in this many columns.

  /// The width of a pixel of the frame, in units where a pixel of the field is `side` wide.
  static constexpr int cell = field / pixel;

  std::uint8_t* pixels;

  /// Calls visit(x, y, width, height) for each sprite, in whole pixels of the field.
  template <class Visitor>
  WEFT_KERNEL static void for_each_sprite(const Scene& scene, const Visitor& visit) {
    const auto whole = [](int length) { return (length + field) / pixel - cell; };
    visit(opponent_x / pixel, whole(scene.opponent_y), paddle_width / pixel, paddle_height / pixel);
    visit(player_x / pixel, whole(scene.player_y), paddle_width / pixel, paddle_height / pixel);
    if (scene.ball_x >= 0)
      visit(whole(scene.ball_x), whole(scene.ball_y), ball_width / pixel, ball_height / pixel);
  }

  /// The first of `count` rows or columns of the frame that cover a sprite which begins at `start`.
  WEFT_KERNEL static int first_of(int start, int count) {
    return lesser(greater(start, 0) * side / cell, side - count);
  }
  WEFT_KERNEL static constexpr int rows_for(int height) {
    return (height * side + cell - 1) / cell + 1;
  }

  /// How much of row or column i the sprite covers, from 0 to `cell`.
  WEFT_KERNEL static int cover(int i, int start, int length) {
    return greater(
        lesser((i + 1) * cell, (start + length) * side) - greater(i * cell, start * side), 0);
  }

  /// Copies the strips round the scene's sprites from `other`, or clears them if that is null.
  WEFT_KERNEL void copy_strips(const Scene& scene, const std::uint8_t* other) const {
    for_each_sprite(scene, [&](int x, int y, int /*width*/, int height) {
      const int corner = first_of(y, rows_for(height)) * side + first_of(x, strip);
      const int rows = rows_for(height);
      WEFT_ROLLED_ON_GPU
      for (int row = 0; row < rows; ++row) {
        std::uint32_t four = 0;
        if (other != nullptr) __builtin_memcpy(&four, other + corner + row * side, strip);
        __builtin_memcpy(pixels + corner + row * side, &four, strip);
      }
    });
  }

  /// Where sprites overlap, the brighter value is kept.
  WEFT_KERNEL void draw(const Scene& scene) const {
    for_each_sprite(scene, [&](int x, int y, int width, int height) {
      const int top = first_of(y, rows_for(height));
      const int left = first_of(x, strip);
      std::array<int, strip> shades{};
      for (int i = 0; i < strip; ++i) shades[i] = 255 * cover(left + i, x, width);
      const int bottom = top + rows_for(height);
      WEFT_ROLLED
      for (int row = top; row < bottom; ++row) {
        const int covered = cover(row, y, height);
        std::uint8_t* line = pixels + row * side + left;
        for (int i = 0; i < strip; ++i)
          line[i] = greater<unsigned>(line[i], unsigned(shades[i] * covered) / (cell * cell));
      }
    });
  }
};

/// The scenes that a stack shows, the oldest first.
using StackedScenes = std::array<Scene, stacked_frames>;

/// A kernel that pushes a new frame onto the stack of game i.
template <int side>
struct ObservePixels : Step {
  static constexpr bool vectorises_itself = true;

  StackedScenes* stacked_scenes;

  WEFT_KERNEL void operator()(Index i) const {
    constexpr Index stack_size = stacked_frames * Frame<side>::size;
    std::uint8_t* stack = static_cast<std::uint8_t*>(batch.observations) + i * stack_size;
    // A new game's first frame fills the stack.
    const int pushes = needs_reset(i) ? 1 + stacked_frames : 1;
    WEFT_ROLLED
    for (int n = 0; n < pushes; ++n) {
      if (n == 1) {
        std::uint8_t* last = static_cast<std::uint8_t*>(batch.final_observations) + i * stack_size;
        WEFT_ROLLED_ON_GPU
        for (Index byte = 0; byte < stack_size; ++byte) last[byte] = stack[byte];
        static_cast<void>(reset(i));
      }
      push(i, stack);
    }
  }

  WEFT_KERNEL void push(Index i, std::uint8_t* stack) const {
    StackedScenes& scenes = stacked_scenes[i];
    Frame<side> frame{stack};
    WEFT_ROLLED
    for (int k = 0; k + 1 < stacked_frames; ++k, frame.pixels += frame.size) {
      frame.copy_strips(scenes[k], nullptr);
      scenes[k] = scenes[k + 1];
      frame.copy_strips(scenes[k], frame.pixels + frame.size);
    }
    frame.copy_strips(scenes.back(), nullptr);
    const Scene scene = games.load(i).scene();
    scenes.back() = scene;
    frame.draw(scene);
  }
};

}  // namespace weft::environments::pong
