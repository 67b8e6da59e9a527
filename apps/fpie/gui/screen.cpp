#include "screen.hpp"

#include <poll.h>

#include <algorithm>
#include <vector>

#include "image/pixels.hpp"

// Xlib comes last, since it defines macros with common names.
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <X11/keysym.h>

namespace weft::fpie {

struct Screen::State {
  struct Pane {
    Window id;
    unsigned width, height;
    std::vector<std::uint32_t> pixels{};
    std::optional<Box> outline{};
  };

  void draw(Pane& pane) const {
    XImage* const image =
        XCreateImage(display.get(), DefaultVisual(display.get(), number), 24, ZPixmap, 0,
                     reinterpret_cast<char*>(pane.pixels.data()), pane.width, pane.height, 32, 0);
    GC context = DefaultGC(display.get(), number);
    XPutImage(display.get(), pane.id, context, image, 0, 0, 0, 0, pane.width, pane.height);
    image->data = nullptr;  // The pixels are the pane's.
    XDestroyImage(image);
    if (const auto& box = pane.outline; box && box->width > 0 && box->height > 0) {
      XSetForeground(display.get(), context, WhitePixel(display.get(), number));
      XDrawRectangle(display.get(), pane.id, context, static_cast<int>(box->x),
                     static_cast<int>(box->y), box->width - 1, box->height - 1);
    }
    XFlush(display.get());
  }

  /// Takes the drags that are next in the queue, and leaves the last in `event`.
  void skip_drags(XEvent& event) const {
    for (XEvent next; XPending(display.get()) > 0; XNextEvent(display.get(), &event)) {
      XPeekEvent(display.get(), &next);
      if (next.type != MotionNotify) return;
    }
  }

  std::unique_ptr<Display, int (*)(Display*)> display{XOpenDisplay(nullptr), XCloseDisplay};
  int number = 0;
  Atom close_request = 0;
  std::vector<Pane> panes;
  int right = 0;  // Where the next window goes.
};

Screen::Screen() : state_(std::make_unique<State>()) {
  Display* const display = state_->display.get();
  if (display == nullptr) throw Error("it cannot open a window; set DISPLAY, or use weft-fpie");
  state_->number = DefaultScreen(display);
  if (DefaultDepth(display, state_->number) != 24 ||
      DefaultVisual(display, state_->number)->red_mask != 0xFF0000)
    throw Error("it needs a display with 24 bits of colour");
  state_->close_request = XInternAtom(display, "WM_DELETE_WINDOW", False);
}

Screen::~Screen() = default;

int Screen::open(const std::string& title, const Tensor& picture) {
  constexpr Index longest_side = 32767;
  if (std::max(picture.shape(0), picture.shape(1)) > longest_side)
    throw InputError(concat("the ", title, " is too large for a window; use weft-fpie"));
  Display* const display = state_->display.get();
  const auto width = static_cast<unsigned>(picture.shape(1));
  const auto height = static_cast<unsigned>(picture.shape(0));
  if (state_->right >= DisplayWidth(display, state_->number)) state_->right = 0;
  const Window id = XCreateSimpleWindow(display, DefaultRootWindow(display), state_->right, 0,
                                        width, height, 0, 0, 0);
  state_->right += static_cast<int>(width) + 8;
  XStoreName(display, id, title.c_str());
  XSetWMProtocols(display, id, &state_->close_request, 1);
  XSelectInput(
      display, id,
      ExposureMask | KeyPressMask | ButtonPressMask | ButtonReleaseMask | Button1MotionMask);
  XMapWindow(display, id);
  state_->panes.push_back({id, width, height});
  const int window = static_cast<int>(state_->panes.size()) - 1;
  show(window, picture);
  return window;
}

void Screen::show(int window, const Tensor& picture, const std::optional<Box>& outline) {
  State::Pane& pane = state_->panes.at(window);
  const formats::OwnedData rgb = formats::converted_pixels(picture, dtype_of<std::uint8_t>(), 3);
  const std::uint8_t* from = rgb.tensor.data<std::uint8_t>();
  pane.pixels.resize(std::size_t{pane.width} * pane.height);
  for (std::uint32_t& pixel : pane.pixels) {
    pixel = from[0] << 16 | from[1] << 8 | from[2];
    from += 3;
  }
  pane.outline = outline;
  state_->draw(pane);
}

std::optional<Event> Screen::next_event() {
  constexpr int milliseconds = 50;
  Display* const display = state_->display.get();
  pollfd connection{ConnectionNumber(display), POLLIN, 0};
  if (XPending(display) == 0) poll(&connection, 1, milliseconds);
  if (XPending(display) == 0) return std::nullopt;
  XEvent event;
  XNextEvent(display, &event);
  const auto pane = std::ranges::find(state_->panes, event.xany.window, &State::Pane::id);
  if (pane == state_->panes.end()) return std::nullopt;
  const auto window = static_cast<int>(pane - state_->panes.begin());

  if (event.type == Expose && event.xexpose.count == 0) state_->draw(*pane);
  if (event.type == MotionNotify) {
    state_->skip_drags(event);
    return Event{Event::Kind::drag, window, event.xmotion.x, event.xmotion.y};
  }
  if ((event.type == ButtonPress || event.type == ButtonRelease) &&
      event.xbutton.button == Button1) {
    return Event{event.type == ButtonPress ? Event::Kind::press : Event::Kind::release, window,
                 event.xbutton.x, event.xbutton.y};
  }
  const bool is_escape = event.type == KeyPress && XLookupKeysym(&event.xkey, 0) == XK_Escape;
  const bool is_closed = event.type == ClientMessage &&
                         static_cast<Atom>(event.xclient.data.l[0]) == state_->close_request;
  if (is_escape || is_closed) return Event{Event::Kind::quit};
  return std::nullopt;
}

}  // namespace weft::fpie
