// Operations that show an executor itself to `weft check` and to the benchmarks.
#pragma once

#include <weft/sdk/device_tensor.hpp>
#include <weft/sdk/plugin.hpp>
#include <weft/sdk/sort.hpp>

#include <array>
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
      schema.input("keys", &Arguments::keys, PortKind::array, "uint32, in rows");
      schema.output("scan", &Arguments::scan, PortKind::array, "the sum before each key");
      schema.output("order", &Arguments::order, PortKind::array, "the indices in the keys' order");
    }
  };

  Primitives(Arguments& arguments, Context& /*context*/, Ex& ex) : arguments_(arguments), ex_(ex) {}

  std::vector<Metric> apply() override {
    const Index count = arguments_.keys.size();
    const Index rows = arguments_.keys.shape(0);
    const DeviceTensor input = to_device(ex_, arguments_.keys);
    const Buffer<std::uint32_t> keys(ex_.arena(), count);
    order_ = {ex_.arena(), count};
    scan_ = {ex_.arena(), count};

    const Unpack unpack{input.view.data<std::uint32_t>(), keys.data(), order_.data(), scan_.data(),
                        count / rows};
    const auto sums = reduce_rows(ex_, {{0, count / rows}, {0, rows}}, Sum{}, unpack);
    ex_.exclusive_scan(scan_.data(), count);
    sort_by_key(ex_, keys.data(), order_.data(), count);

    arguments_.scan = to_host(ex_, Tensor(scan_.data(), {count}), downloads_[0]);
    arguments_.order = to_host(ex_, Tensor(order_.data(), {count}), downloads_[1]);
    return {{"sum", fold<Sum>(sums, {})}};
  }

 private:
  Arguments& arguments_;
  Ex& ex_;
  Buffer<Index> order_, scan_;
  std::array<Download, 2> downloads_;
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
void add_operations(Plugin& plugin, const ExecutorFactory<Ex>& make_executor) {
  plugin.add<Primitives<Ex>>("_primitives", "Scans, sorts and sums, for `weft check`",
                             make_executor);
  plugin.add<Copy<Ex>>("_copy", "Times a copy within the backend's memory", make_executor);
}

}  // namespace weft::diagnostics
