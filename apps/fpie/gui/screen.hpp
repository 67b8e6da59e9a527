// Windows that each show one picture, on an X server.
#pragma once

#include <weft/tensor.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace weft::fpie {

struct Box {
  Index x = 0, y = 0, width = 0, height = 0;
};

struct Event {
  enum class Kind : std::uint8_t { press, drag, release, quit };

  Kind kind;
  int window = 0;
  Index x = 0, y = 0;  ///< In the picture, or beyond it in a drag.
};

class Screen {
 public:
  /// Throws Error if there is no display.
  Screen();
  ~Screen();

  /// Opens a window beside the last one, and returns its number.
  int open(const std::string& title, const Tensor& picture);

  /// The picture has the window's size. The outline is white.
  void show(int window, const Tensor& picture, const std::optional<Box>& outline = {});

  /// Waits a moment for the left button, Esc or the closing of a window. Of drags that follow each
  /// other it gives only the last, so that slow work does not fall behind the pointer.
  std::optional<Event> next_event();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace weft::fpie
