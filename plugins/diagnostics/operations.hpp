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
  std::uint32_t *keys, *order;
  Index* scan;
  Index width;

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    const Index i = y * width + x;
    scan[i] = keys[i] = input[i];
    order[i] = static_cast<std::uint32_t>(i);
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
    order_ = allocate_output(ex_, context_, dtype_of<std::uint32_t>(), {count});
    scan_ = allocate_output(ex_, context_, dtype_of<Index>(), {count});
    auto* order = order_.view.data<std::uint32_t>();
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

/// One copy, for a benchmark to time. It is the limit that a kernel's speed is judged against.
template <Executor Ex>
class Copy final : public Transform {
 public:
  enum class Direction : std::uint8_t { within, to_device, to_host };

  struct Arguments {
    Index bytes = 1;
    Direction direction = Direction::within;

    static void describe(Schema<Arguments>& schema) {
      schema.option("bytes", &Arguments::bytes, "the size of the copy").range(1, 0x1p40);
      schema.option("direction", &Arguments::direction, "within the backend's memory, or across")
          .choices({"within", "to-device", "to-host"});
    }
  };

  Copy(Arguments& arguments, Context& /*context*/, Ex& ex)
      : arguments_(arguments),
        ex_(ex),
        both_(ex.arena(), 2 * arguments.bytes),
        host_(arguments.direction == Direction::within ? 0 : arguments.bytes) {
    ex_.zero(both_.data(), both_.bytes());
    wait_for(ex_);
  }

  std::vector<Metric> apply() override {
    const Index bytes = arguments_.bytes;
    if (arguments_.direction == Direction::to_host) {
      ex_.download(host_.data(), both_.data(), bytes);
    } else if (arguments_.direction == Direction::to_device) {
      ex_.upload(both_.data(), host_.data(), bytes);
    } else {
      ex_.copy(both_.data() + bytes, both_.data(), bytes);
    }
    return {};
  }

 private:
  Arguments& arguments_;
  Ex& ex_;
  Buffer<std::byte> both_;
  std::vector<std::byte> host_;
};

struct Nothing {
  static constexpr bool baseline_only = true;

  WEFT_KERNEL void operator()(Index /*x*/, Index /*y*/, Index /*plane*/) const {}
};

/// Empty kernels, for a benchmark to time a launch, a graph and a wait.
template <Executor Ex>
class Launch final : public Transform {
 public:
  enum class Manner : std::uint8_t { queued, graph, waiting };

  struct Arguments {
    int kernels = 1;
    Manner manner = Manner::queued;

    static void describe(Schema<Arguments>& schema) {
      schema.option("kernels", &Arguments::kernels, "how many to launch").range(1, 1 << 20);
      schema.option("manner", &Arguments::manner, "one by one, as a graph, or with a wait for each")
          .choices({"queued", "graph", "waiting"});
    }
  };

  Launch(Arguments& arguments, Context& /*context*/, Ex& ex) : arguments_(arguments), ex_(ex) {}

  std::vector<Metric> apply() override {
    const auto launch_all = [&] {
      for (int i = 0; i < arguments_.kernels; ++i) {
        ex_.for_each({{0, 1}, {0, 1}}, Nothing{});
        if (arguments_.manner == Manner::waiting) wait_for(ex_);
      }
    };
    if (arguments_.manner == Manner::graph) {
      as_graph(ex_, launch_all);
    } else {
      launch_all();
    }
    wait_for(ex_);
    return {};
  }

 private:
  Arguments& arguments_;
  Ex& ex_;
};

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  operations.template add<Primitives>("_primitives", "Scans, sorts and sums, for `weft check`");
  operations.template add<Copy>("_copy", "Makes one copy, for a benchmark to time");
  operations.template add<Launch>("_launch", "Launches empty kernels, for a benchmark to time");
}

}  // namespace weft::diagnostics
