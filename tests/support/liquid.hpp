// Liquid scenes, a way to run them frame by frame, and measures of what comes out.
#pragma once

#include <list>

#include "support/array.hpp"
#include "support/meshes.hpp"

namespace weft::test {

Value triple(const Triple& numbers);
Options box(const Triple& min, const Triple& max);
Options sphere(const Triple& center, double radius);
Options mesh(const std::string& name, const Options& more = {});

/// With more keys, which win.
Options operator+(Options a, const Options& b);

/// That of configs/drop.toml, on a grid of any side.
Options sphere_drop(Index side);

/// A small ball is thrown at a pool with a sphere and a box in it, along three ranks' slabs.
Options small_splash();

/// A small tank with every feature in it, along three ranks' slabs. It needs sample_meshes().
Options busy_tank();

class Simulation {
 public:
  /// It stands at frame 0, or at that of the checkpoint.
  Simulation(const Runner& runner, const Options& scene,
             const std::vector<std::string>& wanted = {"particles"}, const Data& checkpoint = {},
             const Meshes& meshes = sample_meshes());

  void run_to(Index frame);

  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] double total(const std::string& metric) const { return totals_.at(metric); }
  [[nodiscard]] double seconds() const { return seconds_; }

  /// The whole of a port, or of one of its named arrays, on every rank.
  [[nodiscard]] Array get(const std::string& port, const std::string& name = "") const;

  /// A copy that lasts as long as this.
  Data checkpoint();

 private:
  void step();

  Placement placement_;
  std::unique_ptr<Operation> flip_;
  Progress progress_;
  Index frame_ = 0;
  std::map<std::string, double> totals_;
  double seconds_ = 0;
  std::list<Typed> saved_;
};

/// Of an array with a row for each particle.
std::vector<double> column(const Array& rows, int which);
double mean(const std::vector<double>& values);

/// The volume that it encloses. Throws unless each edge has two triangles, which run opposite ways.
double watertight_volume(const Array& vertices, const Array& triangles);

}  // namespace weft::test
