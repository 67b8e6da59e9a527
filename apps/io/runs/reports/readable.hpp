// Numbers for a person to read.
#pragma once

#include <weft/operation.hpp>

#include <string>

namespace weft::io {

/// Three significant figures. From 1000 on, it is the whole number with its thousands grouped.
std::string readable(double value);

std::string readable_bytes(double bytes);

/// A time that has been measured, such as "9.1 ms".
std::string readable_seconds(double seconds);

/// A time that has been estimated, such as "12 min".
std::string rough_time(double seconds);

/// Such as "iterations 5" or "memory 1.78 MB".
std::string describe_metric(const Metric& metric);

}  // namespace weft::io
