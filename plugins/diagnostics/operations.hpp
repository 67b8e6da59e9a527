// Operations that show an executor itself to `weft check` and to the benchmarks.
#pragma once

#include <numerics/sort.hpp>
#include <weft/sdk/memory/device_tensor.hpp>
#include <weft/sdk/operations.hpp>

#include <cstdint>
#include <vector>

namespace weft::diagnostics {

struct Unpack {
  const std::uint32_t* input;
  std::uint32_t* keys;
  Index *order, *scan;
  Index width;

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    const Index i = y * width + x;
    scan[i] = keys[i] = input[i];
    order[i] = i;
    return input[i];
  }
};

template <Executor Ex>
class Primitives final : public Transform {
 public:
  struct Arguments {
    Tensor keys, scan, order;

    static void describe(Schema<Arguments>& schema) {
      schema.input("keys", &Arguments::keys, PortKind::array, "uint32, in rows").also_on_device();
      schema.output("scan", &Arguments::scan, PortKind::array, "the sum before each key");
      schema.output("order", &Arguments::order, PortKind::array, "the indices in the keys' order");
    }
  };

  Primitives(Arguments& arguments, Context& context, Ex& ex)
      : arguments_(arguments), context_(context), ex_(ex) {}

  std::vector<Metric> apply() override {
    const Index count = arguments_.keys.size();
    const Index rows = arguments_.keys.shape(0);
    const DeviceTensor input = to_device(ex_, arguments_.keys);
    const Buffer<std::uint32_t> keys(ex_.arena(), count);
    order_ = allocate_output(ex_, context_, dtype_of<Index>(), {count});
    scan_ = allocate_output(ex_, context_, dtype_of<Index>(), {count});
    auto* order = order_.view.data<Index>();
    auto* scan = scan_.view.data<Index>();

    const Unpack unpack{input.view.data<std::uint32_t>(), keys.data(), order, scan, count / rows};
    const auto sums = reduce_rows(ex_, {{0, count / rows}, {0, rows}}, Sum{}, unpack);
    ex_.exclusive_scan(scan, count);
    sort_by_key(ex_, keys.data(), order, count);

    scan_ = to_host(ex_, context_, scan_);
    order_ = to_host(ex_, context_, order_);
    arguments_.scan = scan_.view;
    arguments_.order = order_.view;
    return {{"sum", fold<Sum>(sums, {})}};
  }

 private:
  Arguments& arguments_;
  Context& context_;
  Ex& ex_;
  DeviceTensor order_, scan_;
};

/// The limit that a kernel's speed is judged against.
template <Executor Ex>
class Copy final : public Transform {
 public:
  struct Arguments {
    int megabytes = 1;

    static void describe(Schema<Arguments>& schema) {
      schema.option("megabytes", &Arguments::megabytes, "the size of the copy").range(1, 1 << 20);
    }
  };

  Copy(Arguments& arguments, Context& /*context*/, Ex& ex) : arguments_(arguments), ex_(ex) {}

  std::vector<Metric> apply() override {
    constexpr int copies = 10;
    const Index bytes = arguments_.megabytes * Index{1'000'000};
    const Buffer<std::byte> both(ex_.arena(), 2 * bytes);
    ex_.zero(both.data(), both.bytes());
    wait_for(ex_, both.data());
    const Stopwatch stopwatch;
    for (int i = 0; i < copies; ++i) ex_.copy(both.data() + bytes, both.data(), bytes);
    wait_for(ex_, both.data());
    // Those read and those written.
    return {{"bytes_per_second", static_cast<double>(copies * both.bytes()) / stopwatch.seconds()}};
  }

 private:
  Arguments& arguments_;
  Ex& ex_;
};

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  operations.template add<Primitives>("_primitives", "Scans, sorts and sums, for `weft check`");
  operations.template add<Copy>("_copy", "Times a copy within the backend's memory");
}

}  // namespace weft::diagnostics
