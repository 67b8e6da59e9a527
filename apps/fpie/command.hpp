// The command lines of fpie's programs.
#pragma once

#include <weft/registry.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::fpie {

/// weft-fpie, weft-fpie-video and weft-fpie-gui.
enum class Program : std::uint8_t { picture, video, gui };

struct Command {
  enum class Action : std::uint8_t { blend, help, version, check_backend };

  Action action = Action::blend;
  std::string source, mask, target, output;
  Index h0 = 0, w0 = 0, h1 = 0, w1 = 0;
  Index sweeps = 0, report_interval = 0;
  bool has_sweeps = false;  ///< Whether -n was given.
  std::string method;
  std::string backend;  ///< fpie's name for it. Empty for the default.
  int threads = 0, block_size = 0;
  Options options;  ///< The options that are passed to `poisson` unchanged.

  // For a video.
  std::optional<double> fps;
  std::string fourcc;
  Index max_frames = 0;
  bool loops_source = false;
};

/// Throws InputError.
Command parse_command(Program program, const std::vector<std::string>& words);

/// The value of -b, however wrong the other words are.
std::string backend_named_in(const std::vector<std::string>& words);

void print_usage(Program program);

const char* name_of(Program program);

}  // namespace weft::fpie
