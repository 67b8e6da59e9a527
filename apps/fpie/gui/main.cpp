// weft-fpie-gui: fpie-gui's three windows, with the exact blend shown while the patch is dragged.
#include <weft/stopwatch.hpp>

#include <algorithm>
#include <iomanip>
#include <iostream>

#include "../problem.hpp"
#include "../program.hpp"
#include "screen.hpp"

namespace weft::fpie {
namespace {

Tensor part_of(const Tensor& picture, const Box& box) {
  return picture.slice(0, box.y, box.height).slice(1, box.x, box.width);
}

/// Blends a rectangle of the source into the original target.
class Paster {
 public:
  Paster(formats::OwnedData source, formats::OwnedData target)
      : source_(std::move(source)), target_(std::move(target)), result_(target_) {
    result_.tensor = result_.copy(target_.tensor);
  }

  [[nodiscard]] const Tensor& source() const { return source_.tensor; }
  [[nodiscard]] const Tensor& target() const { return target_.tensor; }
  [[nodiscard]] const Data& result() const { return result_; }

  /// The two boxes have one size. Their outermost pixels are the boundary. The calls count as the
  /// frames of a clip, so that multigrid starts from the last.
  Progress paste(Solver& solver, const Box& from, const Box& to) {
    std::vector<std::uint8_t> mask(to.width * to.height);
    for (Index y = 1; y + 1 < to.height; ++y)
      std::fill_n(&mask[y * to.width + 1], to.width - 2, 255);
    solver.port("source") = part_of(source(), from);
    solver.port("mask") = Tensor(mask.data(), {to.height, to.width});
    solver.data("target") = {.tensor = part_of(target(), to), .attributes = {{"frame", pastes_++}}};
    Progress last = solver.run([](const Progress&) { cli::Console::check_interrupt(); });
    put(part_of(target(), pasted_), pasted_);
    put(solver.port("output"), pasted_ = to);
    return last;
  }

 private:
  void put(const Tensor& part, const Box& to) const {
    const Tensor place = part_of(result_.tensor, to);
    for (Index y = 0; y < to.height; ++y) pack(part.rows(y, 1), place.rows(y, 1).bytes());
  }

  formats::OwnedData source_, target_, result_;
  Box pasted_;
  Index pastes_ = 0;
};

class Editor {
 public:
  Editor(const Registry& registry, const Command& command, const StandIn& stand_in,
         cli::Console& console)
      : command_(command),
        console_(console),
        paster_(read_source(command), read_target(command)),
        source_window_(screen_.open("source", paster_.source())),
        target_window_(screen_.open("target", paster_.target())),
        result_window_(screen_.open("result", paster_.target())),
        chosen_{0, 0, paster_.source().shape(1), paster_.source().shape(0)} {
    const Placement placement = place(registry, command, stand_in, console);
    const auto* gradient = find_item<std::string>(command.options, "gradient");
    exact_ = registry.create<Solver>("poisson", {{"gradient", *gradient}, {"select", "nonzero"}},
                                     placement);
    if (command.has_sweeps) {
      Options options = options_for(command, stand_in);
      options.emplace_back("select", "nonzero");
      sweeps_ = registry.create<Solver>("poisson", options, placement);
    }
  }

  /// Returns the result when the user has pressed Esc.
  const Data& edit() {
    while (true) {
      cli::Console::check_interrupt();
      const std::optional<Event> event = screen_.next_event();
      if (!event) continue;
      if (event->kind == Event::Kind::quit) return paster_.result();
      if (event->window == source_window_) choose(*event);
      if (event->window == target_window_) move(*event);
    }
  }

 private:
  void choose(Event event) {
    event.x = std::clamp<Index>(event.x, 0, paster_.source().shape(1));
    event.y = std::clamp<Index>(event.y, 0, paster_.source().shape(0));
    if (event.kind == Event::Kind::press) first_corner_ = event;
    chosen_ = {std::min(event.x, first_corner_.x), std::min(event.y, first_corner_.y),
               std::abs(event.x - first_corner_.x), std::abs(event.y - first_corner_.y)};
    screen_.show(source_window_, paster_.source(), chosen_);
  }

  /// The pointer holds the rectangle's top-left corner. The target's edges cut off the rest.
  void move(const Event& event) {
    const Tensor& target = paster_.target();
    Box to{std::max<Index>(event.x, 0), std::max<Index>(event.y, 0)};
    to.width = std::min(chosen_.width, target.shape(1) - to.x);
    to.height = std::min(chosen_.height, target.shape(0) - to.y);
    const bool is_dropped = event.kind == Event::Kind::release;
    if (std::min(to.width, to.height) < 3) {
      if (is_dropped) console_.failed("the rectangle must be at least 3 pixels wide and high");
      return;
    }
    const Stopwatch stopwatch;
    const Progress progress = paster_.paste(is_dropped && sweeps_ ? *sweeps_ : *exact_,
                                            {chosen_.x, chosen_.y, to.width, to.height}, to);
    const double seconds = stopwatch.seconds();
    screen_.show(result_window_, paster_.result().tensor);
    screen_.show(target_window_, is_dropped ? target : paster_.result().tensor, to);
    if (!is_dropped) return;
    console_.flush();
    std::cout << "Time elapsed: " << std::fixed << std::setprecision(4) << seconds
              << "s, mask size (" << to.height << ", " << to.width << "), abs Error: "
              << (sweeps_ ? residuals_text(progress) : concat('[', progress.metric("change"), ']'))
              << "\tArgs:" << (sweeps_ ? concat(" -n ", command_.sweeps) : "") << " -h0 "
              << chosen_.y << " -w0 " << chosen_.x << " -h1 " << to.y << " -w1 " << to.x << '\n'
              << std::flush;
  }

  const Command& command_;
  cli::Console& console_;
  Paster paster_;
  Screen screen_;
  int source_window_, target_window_, result_window_;
  std::unique_ptr<Solver> exact_, sweeps_;
  Box chosen_;
  Event first_corner_{Event::Kind::press};
};

int edit_in_windows(const Registry& registry, const Command& command, cli::Console& console) {
  const StandIn stand_in = choose_stand_in(registry, command.backend);
  announce(registry, command, stand_in);
  std::cout << std::flush;
  if (!inputs_exist(command, console.ranks())) return 1;
  check_output(command);
  const formats::OutputFile output(command.output);
  Editor editor(registry, command, stand_in, console);
  write_picture(output, editor.edit());
  return 0;
}

}  // namespace
}  // namespace weft::fpie

int main(int /*argc*/, char** argv) {
  return weft::fpie::run(weft::fpie::Program::gui, argv, weft::fpie::edit_in_windows);
}
