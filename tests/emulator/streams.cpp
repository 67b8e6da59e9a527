// The emulator's streams, events and graphs. A stream runs as late and as little as it may.
#include <algorithm>
#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "emulator/internal.hpp"

using namespace emulator;

using Commands = std::vector<Command>;

/// One recording of an event.
struct Recording {
  EmulatedStream* stream;
  std::optional<double> time{};  ///< Set when the stream has reached it.
};

struct EmulatedStream {
  /// A command, or a wait for another stream.
  struct Item {
    Command command;
    std::shared_ptr<Recording> awaited{};
  };

  std::deque<Item> items;
  std::optional<Commands> capture;
  std::string fault;   // The first, until a wait reports it.
  double seconds = 0;  // That its commands have taken. Events tell this time.
};

struct EmulatedEvent {
  bool has_timing;
  std::shared_ptr<Recording> latest{};
};

struct EmulatedGraph {
  std::shared_ptr<const Commands> commands;
};

struct EmulatedExecutable : EmulatedGraph {};

namespace {

/// A driver too makes the host wait when it holds so many commands.
constexpr std::size_t most_items = 1024;

// These are never destroyed, since streams outlive main().
EmulatedStream& default_stream = *new EmulatedStream;
std::set<EmulatedStream*>& streams = *new std::set<EmulatedStream*>{&default_stream};

EmulatedStream& stream_at(cudaStream_t handle) {
  require(handle == nullptr || streams.contains(handle), "that is no stream");
  return handle != nullptr ? *handle : default_stream;
}

void run_to(const Recording& recording);

void run_next(EmulatedStream& stream) {
  const EmulatedStream::Item item = std::move(stream.items.front());
  stream.items.pop_front();
  if (item.awaited) return run_to(*item.awaited);
  const auto start = std::chrono::steady_clock::now();
  try {
    const DeviceAccess access;
    item.command.run();
  } catch (const std::runtime_error& fault) {
    if (stream.fault.empty()) stream.fault = fault.what();
  }
  stream.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Opening the device's memory takes longer than most commands, so these two do it once.

void run_to(const Recording& recording) {
  if (recording.time) return;
  const DeviceAccess access;
  while (!recording.time) run_next(*recording.stream);
}

void run_all(EmulatedStream& stream) {
  if (stream.items.empty()) return;
  const DeviceAccess access;
  while (!stream.items.empty()) run_next(stream);
}

/// The kinds of a graph's nodes, in their order.
std::vector<Command::Kind> nodes_of(const Commands& commands) {
  std::vector<Command::Kind> kinds;
  for (const Command& command : commands) {
    if (command.kind != Command::bookkeeping) kinds.push_back(command.kind);
  }
  return kinds;
}

}  // namespace

void emulator::push(cudaStream_t stream, Command command) {
  EmulatedStream& own = stream_at(stream);
  if (own.capture) return own.capture->push_back(std::move(command));
  own.items.push_back({std::move(command)});
  if (own.items.size() > most_items) run_next(own);
}

bool emulator::is_capturing(cudaStream_t stream) { return stream_at(stream).capture.has_value(); }

void emulator::finish(cudaStream_t stream) {
  require(!is_capturing(stream), "a stream cannot be waited for while it is being captured");
  ++seen.waits;
  run_all(stream_at(stream));
  const std::string fault = std::exchange(stream_at(stream).fault, "");
  require(fault.empty(), fault.c_str());
}

void emulator::finish_all_streams() {
  for (EmulatedStream* stream : streams) run_all(*stream);
}

// Streams.

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call([&] { streams.insert(*stream = new EmulatedStream); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&] {
    run_all(stream_at(stream));
    streams.erase(stream);
    delete stream;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] { finish(stream); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call([&] {
    require(!is_capturing(stream), "a capture cannot wait for an event from outside it");
    if (event->latest) stream_at(stream).items.push_back({{}, event->latest});
  });
}

// Events.

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  *event = new EmulatedEvent{(flags & cudaEventDisableTiming) == 0};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&] { delete event; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] {
    require(!is_capturing(stream), "an event in a capture can be neither timed nor waited for");
    event->latest = std::make_shared<Recording>(Recording{&stream_at(stream)});
    push(stream, {Command::bookkeeping,
                  [recording = event->latest] { recording->time = recording->stream->seconds; }});
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] {
    ++seen.waits;
    if (event->latest) run_to(*event->latest);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t from, cudaEvent_t to) {
  return call([&] {
    const auto time_of = [](const EmulatedEvent& event) {
      require(event.has_timing && event.latest, "an event has no time");
      if (!event.latest->time) throw std::runtime_error("device not ready");
      return *event.latest->time;
    };
    *milliseconds = static_cast<float>(1e3 * (time_of(*to) - time_of(*from)));
  });
}

// Graphs.

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return call([&] {
    require(stream != nullptr && !is_capturing(stream), "that stream cannot be captured");
    stream->capture.emplace();
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call([&] {
    std::optional<Commands> commands = std::exchange(stream_at(stream).capture, std::nullopt);
    if (!commands) throw std::runtime_error("that stream is not being captured");
    if (nodes_of(*commands).empty()) {  // Such a graph need not be launched.
      for (Command& command : std::exchange(*commands, {})) push(stream, std::move(command));
    }
    *graph = new EmulatedGraph{std::make_shared<Commands>(std::move(*commands))};
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  return call([&] {
    require(nodes == nullptr, "the emulator only counts nodes");
    *count = nodes_of(*graph->commands).size();
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  return call([&] {
    ++seen.instantiations;
    *executable = new EmulatedExecutable{*graph};
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* /*result*/) {
  return call([&] {
    require(nodes_of(*executable->commands) == nodes_of(*graph->commands),
            "the graph's nodes have changed");
    executable->commands = graph->commands;
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return call([&] {
    require(!is_capturing(stream), "a graph cannot be launched into a capture");
    push(stream, {Command::kernel, [commands = executable->commands] {
                    for (const Command& command : *commands) command.run();
                  }});
  });
}
