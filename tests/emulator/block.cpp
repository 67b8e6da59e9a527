#include "emulator/block.hpp"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <stdexcept>
#include <utility>
#include <vector>

#include "emulator/cuda_runtime.hpp"

namespace emulator {
namespace {

namespace context = boost::context;

enum class State : std::uint8_t { ready, at_barrier, at_shuffle, finished };

/// A fibre that runs one GPU thread after another.
struct Worker {
  context::fiber fibre;
  dim3 index;
  State state = State::finished;
  long long offered = 0, received = 0;
  int distance = 0;
};

// Never destroyed: unwinding a fibre's stack at exit would only alarm the sanitizers.
std::vector<Worker>& workers = *new std::vector<Worker>;
Worker scheduler;  // Stands for the caller's own stack.
Worker* current = &scheduler;
Worker* previous = nullptr;
const std::function<void()>* body = nullptr;
bool synchronised = false;
bool diverged = false;

/// The threads that have yet to take their turn. Each switches straight to the next.
struct {
  int next = 0, end = 0, step = 1;
} turns;

Worker& next_ready() {
  while (turns.next != turns.end) {
    Worker& worker = workers[std::exchange(turns.next, turns.next + turns.step)];
    if (worker.state == State::ready) return worker;
  }
  return scheduler;
}

void switch_to_next() {
  Worker& next = next_ready();
  if (&next == current) return;
  previous = std::exchange(current, &next);
  threadIdx = next.index;
  context::fiber suspended = std::move(next.fibre).resume();
  previous->fibre = std::move(suspended);
}

void suspend(State state) {
  current->state = state;
  switch_to_next();
}

context::fiber make_fibre() {
  constexpr std::size_t stack_bytes = 128 << 10;
  return {std::allocator_arg, context::fixedsize_stack(stack_bytes),
          [](context::fiber&& suspended) -> context::fiber {
            previous->fibre = std::move(suspended);
            for (;;) {
              (*body)();
              suspend(State::finished);
            }
          }};
}

/// Runs each ready thread from `first` up to `end` until it waits or finishes.
void take_turns(int first, int end, bool downwards) {
  turns = {downwards ? end - 1 : first, downwards ? first - 1 : end, downwards ? -1 : 1};
  switch_to_next();
}

/// Makes a worker for each thread of the block, and gives it its index.
void prepare_workers(int threads) {
  static dim3 prepared(0, 0, 0);
  if (prepared.x == blockDim.x && prepared.y == blockDim.y && prepared.z == blockDim.z) return;
  prepared = blockDim;
  if (std::ssize(workers) < threads) workers.resize(threads);
  Worker* worker = workers.data();
  for (unsigned z = 0; z < blockDim.z; ++z) {
    for (unsigned y = 0; y < blockDim.y; ++y) {
      for (unsigned x = 0; x < blockDim.x; ++x) (worker++)->index = {x, y, z};
    }
  }
}

void make_ready(int first, int end) {
  for (int thread = first; thread < end; ++thread) {
    if (!workers[thread].fibre) workers[thread].fibre = make_fibre();
    workers[thread].state = State::ready;
  }
}

/// A barrier or a shuffle, in a thread that may have no fibre to wait in.
void wait(State state) {
  synchronised = true;
  if (current == &scheduler) {
    diverged = true;
  } else {
    suspend(state);
  }
}

long long shuffle(long long value, int distance) {
  Worker& self = *current;
  self.offered = self.received = value;
  self.distance = distance;
  wait(State::at_shuffle);
  return self.received;
}

/// Runs a warp until each of its threads is at a barrier or has finished.
void run_warp(int first, int end, bool downwards) {
  for (int shuffling = end - first; shuffling > 0;) {
    take_turns(first, end, downwards);
    shuffling = 0;
    for (int thread = first; thread < end; ++thread) {
      Worker& worker = workers[thread];
      if (worker.state != State::at_shuffle) continue;
      const int source = thread + worker.distance;
      worker.received = workers[source >= first && source < end ? source : thread].offered;
      worker.state = State::ready;
      ++shuffling;
    }
    diverged |= shuffling != 0 && shuffling != end - first;
  }
}

void run_in_fibres(int threads, bool downwards) {
  const int warps = (threads + warpSize - 1) / warpSize;
  for (int waiting = threads; waiting > 0;) {
    for (int i = 0; i < warps; ++i) {
      const int warp = downwards ? warps - 1 - i : i;
      run_warp(warp * warpSize, std::min(threads, (warp + 1) * warpSize), downwards);
    }
    waiting = 0;
    for (int thread = 0; thread < threads; ++thread) {
      if (workers[thread].state != State::at_barrier) continue;
      workers[thread].state = State::ready;
      ++waiting;
    }
    diverged |= waiting != 0 && waiting != threads;
  }
}

}  // namespace

void run_block(const std::function<void()>& thread, bool downwards) {
  const int threads = static_cast<int>(blockDim.x * blockDim.y * blockDim.z);
  prepare_workers(threads);
  body = &thread;
  synchronised = diverged = false;

  // Most kernels never wait, and run ten times as fast with no fibres. Thread 0 shows which.
  make_ready(0, 1);
  take_turns(0, 1, false);
  if (synchronised) {
    make_ready(1, threads);
    run_in_fibres(threads, downwards);
  } else {
    for (int i = 1; i < threads; ++i) {
      threadIdx = workers[downwards ? threads - i : i].index;
      thread();
    }
  }
  if (diverged) throw std::runtime_error("not every thread reached a barrier or a shuffle");
}

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier)
void __syncthreads() { emulator::wait(emulator::State::at_barrier); }
long long __shfl_down_sync(unsigned /*mask*/, long long value, int distance) {
  return emulator::shuffle(value, distance);
}
// NOLINTEND(bugprone-reserved-identifier)
