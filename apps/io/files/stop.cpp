#include "files/stop.hpp"

#include <array>
#include <atomic>
#include <utility>

namespace weft::io {
namespace {

thread_local StopScope* innermost_scope = nullptr;

std::atomic<int>& grace_periods(GracePeriod::Length length) {
  static std::array<std::atomic<int>, 2> counts{};
  return counts[static_cast<std::size_t>(length)];
}

}  // namespace

StopScope::StopScope(std::function<bool()> should_stop)
    : should_stop_(std::move(should_stop)), outer_(std::exchange(innermost_scope, this)) {}

StopScope::~StopScope() { innermost_scope = outer_; }

bool stop_requested() {
  StopScope* scope = innermost_scope;
  if (scope == nullptr || !scope->should_stop_) return false;
  scope->has_stopped_ = scope->has_stopped_ || scope->should_stop_();
  return scope->has_stopped_;
}

void check_stop() {
  if (stop_requested()) throw Stopped();
}

GracePeriod::GracePeriod(Length length) : length_(length) { ++grace_periods(length_); }

GracePeriod::~GracePeriod() { --grace_periods(length_); }

bool GracePeriod::is_active(Length length) { return grace_periods(length) > 0; }

}  // namespace weft::io
