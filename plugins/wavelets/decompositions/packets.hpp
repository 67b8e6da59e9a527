// Wavelet packets. Every band is split again, and not only the approximation. The best basis of
// Coifman and Wickerhauser splits a band only where that lowers the entropy.
#pragma once

#include <wavelets/decompositions/decomposition.hpp>

#include <map>
#include <set>

namespace weft::wavelets {

class Packets final : public Decomposition {
 public:
  static constexpr const char* name = "wpt";
  static constexpr bool has_levels = false;

  enum class Order : std::uint8_t { natural, frequency };
  static std::vector<std::string> order_names() { return {"natural", "frequency"}; }

  struct Parameters {
    Order order = Order::natural;
    bool finds_best_basis = false;
    std::vector<std::string> leaves{};  ///< If it is empty, the tree is whole.

    static Parameters from(const Options& stored);
  };

  template <class Arguments>
  static void declare(Schema<Arguments>& schema) {
    TransformOptions::declare(schema, "up to 4, for up to 64 nodes");
    schema.option("order", &Parameters::order, "of the nodes: by their paths, or by frequency")
        .choices(order_names());
    schema.option("best-basis", &Parameters::finds_best_basis,
                  "split a node only where that lowers the entropy");
    TransformOptions::declare_wavelets(schema);
    TransformOptions::declare_modes(schema);
  }

  static void choose_defaults(TransformOptions& options, const Layout& usual,
                              const Parameters& parameters);

  Packets(const Layout& layout, const Parameters& parameters);

  void adapt_to(const Execution& on, const Tensor& signal) override;
  void analyse(const Execution& on, const Tensor& signal, const Bands& bands) const override;
  [[nodiscard]] Options parameters() const override;

 private:
  /// The key at each level from the root down.
  using Path = std::vector<int>;
  using Leaves = std::set<std::string>;

  static constexpr int most_splits = 12;  // Levels times axes. There are then 4,096 nodes.
  static constexpr int usual_splits = 6;

  void synthesise(const Execution& on, const Bands& bands, const Tensor& signal) const override;

  void set_leaves(const Leaves& leaves);
  void list_leaves(const Path& path, const Leaves& leaves, std::vector<Path>& found) const;
  [[nodiscard]] std::string name_of(const Path& path) const;
  [[nodiscard]] std::vector<Index> frequencies_of(const Path& path) const;
  void set_noise(const Path& path, const std::vector<FilteredNoise>& by_axis);

  /// The children by key: those that are leaves from `bands`, and scratch arrays for the others.
  [[nodiscard]] Pyramid children_of(const Execution& on, const Path& path, weft_dtype dtype,
                                    const Bands& bands) const;
  void split(const Execution& on, const Path& path, const Tensor& node, const Bands& bands) const;
  void merge(const Execution& on, const Path& path, const Bands& bands, const Tensor& node) const;

  /// The least entropy of any basis below the node. Its leaves are added to `leaves`.
  double find_best(const Execution& on, const Path& path, const Tensor& node, double scale,
                   Leaves& leaves) const;

  Parameters parameters_;
  std::vector<Layout> steps_;  // The one level that splits a node of each depth.
  std::map<Path, std::size_t> band_of_;
};

}  // namespace weft::wavelets
