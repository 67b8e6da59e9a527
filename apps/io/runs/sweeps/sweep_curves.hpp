// Draws the curves of all combinations in one chart, with the spread over seeds.
#pragma once

#include "runs/sweeps/sweep_table.hpp"

namespace weft::io {

/// A port of curves that one of a sweep's steps has.
struct CurvePort {
  std::size_t step;
  PortInfo port;
  std::filesystem::path chart;
};

inline constexpr const char* sweep_chart_maker = "weft run";

std::vector<CurvePort> curve_ports_of(const Sweep& sweep);

/// Combinations that differ only in a key called `seed` share a line, which is their mean, and a
/// band from their least to their greatest value. Empty if no combination has a curve.
std::string draw_curves(const Sweep& sweep, const SweepTable& table, const CurvePort& curves,
                        Session& session);

}  // namespace weft::io
