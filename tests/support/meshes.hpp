// Heaps of triangles for liquid scenes.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

namespace weft::test {

using Triple = std::array<double, 3>;
using Triangles = std::vector<std::array<std::array<float, 3>, 3>>;
using Meshes = std::map<std::string, Triangles>;

/// A line of (radius, y), turned about y.
Triangles lathe(const std::vector<std::array<double, 2>>& profile, int sides);

/// From 0 to 1. Each side has two triangles.
Triangles cube();

/// "cube", and "square", which is its floor.
const Meshes& sample_meshes();

}  // namespace weft::test
