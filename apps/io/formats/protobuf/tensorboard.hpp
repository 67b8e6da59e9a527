// The records of a TensorBoard event file. Each is stamped with the time of the call.
#pragma once

#include <weft/operation.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace weft::formats {

/// What a file's first record holds.
inline constexpr std::string_view event_file_version = "brain.Event:2";

/// The record that begins a file.
std::string event_file_header();

/// Says that a run starts at this step. TensorBoard discards the points that an earlier start has
/// left there and at later steps.
std::string start_event(Index step);

std::string scalars_event(Index step, const std::vector<Metric>& scalars);

}  // namespace weft::formats
