// The operation that rebuilds an array from the bands of any Decomposition.
#pragma once

#include <wavelets/decompositions/decomposition.hpp>
#include <wavelets/steps/gains.hpp>

namespace weft::wavelets {

struct InverseArguments : TransformOptions {
  Data input, stack, output;
  std::vector<double> gains;

  [[nodiscard]] double core_seconds() const {
    return seconds_to_transform(input ? input : stack, bank());
  }
};

/// What the inverse operations have in common.
class InverseBase : public Transform {
 public:
  std::vector<Metric> apply() override;

 protected:
  InverseBase(const char* name, InverseArguments& arguments, Context& context, Kernels& kernels)
      : name_(name), arguments_(arguments), context_(context), kernels_(kernels) {}

 private:
  [[nodiscard]] virtual std::unique_ptr<Decomposition> make(const Layout& layout,
                                                            const Options& parameters) const = 0;

  // These two return the number of levels. A stack says nothing about itself, so its bands must
  // add up to the signal.
  [[nodiscard]] int add_up_stack();
  [[nodiscard]] int invert_named_bands();

  /// Reserves the memory, lets `rebuild` fill this rank's rows, and sets the output.
  void run(const Shape& shape, weft_dtype dtype, bool is_complex,
           const std::function<void(const Execution&, const Tensor&)>& rebuild);

  const char* name_;
  InverseArguments& arguments_;
  Context& context_;
  Kernels& kernels_;
  DeviceTensor output_;
};

/// `Kind` is as for Forward.
template <class Kind>
class Inverse final : public InverseBase {
 public:
  struct Arguments : InverseArguments {
    static void describe(Schema<Arguments>& schema) {
      schema
          .input("input", &Arguments::input, PortKind::arrays,
                 concat("the bands, as ", Kind::name, " wrote them"))
          .flag('i')
          .also_on_device();
      if constexpr (Kind::inverts_stack) {
        schema.input("stack", &Arguments::stack, PortKind::array, "the bands along the first axis")
            .form_of("input");
      }
      schema.output("output", &Arguments::output, PortKind::array, "the signal, image or volume")
          .flag('o')
          .also_on_device();
      if constexpr (Kind::has_levels) schema.option("gains", &Arguments::gains, help_for_gains);
      declare_precision(schema);
      if constexpr (Kind::may_be_inexact) declare_inexact(schema);
    }
  };

  Inverse(Arguments& arguments, Context& context, Kernels& kernels)
      : InverseBase(Kind::name, arguments, context, kernels) {}

 private:
  [[nodiscard]] std::unique_ptr<Decomposition> make(const Layout& layout,
                                                    const Options& parameters) const override {
    return std::make_unique<Kind>(layout, Kind::Parameters::from(parameters));
  }
};

}  // namespace weft::wavelets
