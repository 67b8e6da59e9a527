// Matrix products and convolutions from oneDNN, on the calling thread alone.
#pragma once

#include <ppo/engine.hpp>

namespace weft::ppo::cpu {

/// For one thread at a time.
class OneDnn {
 public:
  /// Throws Error if the library cannot be loaded.
  static std::unique_ptr<OneDnn> load();

  OneDnn() = default;
  OneDnn(const OneDnn&) = delete;
  OneDnn& operator=(const OneDnn&) = delete;
  virtual ~OneDnn() = default;

  virtual void matmul(const Product& product) = 0;

  /// It must not outlive this.
  virtual std::unique_ptr<Linear> convolution(const Layer& layer) = 0;
};

}  // namespace weft::ppo::cpu
