// The operation that splits an array by any Decomposition.
#pragma once

#include <wavelets/decompositions/decomposition.hpp>

namespace weft::wavelets {

struct ForwardArguments : TransformOptions {
  Data input, output, stack{.is_wanted = false};
  bool spreads_nans = false;

  /// A sample takes about as long for each band as it does in `dwt`.
  [[nodiscard]] double core_seconds() const { return 8 * seconds_to_transform(input, bank()); }
};

/// What the forward operations have in common.
class ForwardBase : public Transform {
 public:
  std::vector<Metric> apply() override;

 protected:
  ForwardBase(const char* name, ForwardArguments& arguments, Context& context, Kernels& kernels);

 private:
  struct Result {
    std::unique_ptr<Decomposition> decomposition;
    Pyramid pyramid{};
    DeviceTensor stack{};
    Options figures{};
  };

  /// Sets the options that the user has left out. `usual` is the layout that `dwt` would take.
  virtual void choose_defaults(TransformOptions& options, const Layout& usual) = 0;
  [[nodiscard]] virtual std::unique_ptr<Decomposition> make(const Layout& layout) const = 0;

  [[nodiscard]] Result transform(const Execution& on, const Layout& layout, weft_dtype dtype) const;
  void set_ports(const Layout& layout);

  const char* name_;
  ForwardArguments& arguments_;
  Context& context_;
  Kernels& kernels_;
  Result result_;
};

/// `Kind` is a Decomposition with a `name`, `Parameters`, declare() and choose_defaults().
template <class Kind>
class Forward final : public ForwardBase {
 public:
  struct Arguments : ForwardArguments, Kind::Parameters {
    static void describe(Schema<Arguments>& schema) {
      schema.input("input", &Arguments::input, PortKind::array, "a signal, an image or a volume")
          .flag('i')
          .also_on_device();
      schema
          .output("output", &Arguments::output, PortKind::arrays,
                  concat("the bands, with all that i", Kind::name, " needs"))
          .flag('o')
          .also_on_device();
      if constexpr (Kind::has_stack) {
        schema
            .output("stack", &Arguments::stack, PortKind::array, "the bands along a new first axis")
            .form_of("output");
      }
      Kind::declare(schema);
      schema.option("spread-nans", &Arguments::spreads_nans, help_for_spread_nans);
    }
  };

  Forward(Arguments& arguments, Context& context, Kernels& kernels)
      : ForwardBase(Kind::name, arguments, context, kernels), given_(arguments) {}

 private:
  void choose_defaults(TransformOptions& options, const Layout& usual) override {
    Kind::choose_defaults(options, usual, chosen_ = given_);
  }
  [[nodiscard]] std::unique_ptr<Decomposition> make(const Layout& layout) const override {
    return std::make_unique<Kind>(layout, chosen_);
  }

  const Kind::Parameters& given_;
  Kind::Parameters chosen_;
};

}  // namespace weft::wavelets
