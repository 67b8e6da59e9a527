// Runs several items of a batch or a sweep at once. Each worker is a thread that runs one item at a
// time, with operations of its own and an equal share of the memory.
#pragma once

#include <functional>
#include <span>

#include "runs/session.hpp"

namespace weft::io {

struct Workers {
  int count = 1;
  bool share_a_device = false;  ///< If so, only one computes at a time.
  /// Whether messages and reports come in the order of the items, and not as soon as they are
  /// known.
  bool keep_order = true;
};

/// Runs an item, and adds a report for each of its steps.
using ItemRunner = std::function<void(Index item, std::vector<Report>& reports)>;

/// Is called on each worker's thread, with that worker's session.
using MakeRunner = std::function<ItemRunner(Session&)>;

/// All but `name` are called on the thread that has started the workers.
struct WorkerEvents {
  std::string label;  ///< What the progress is shown under.
  std::function<std::string(Index item)> name;
  std::function<void(Index item)> before_messages;
  std::function<void(Index item, std::vector<Report>)> finished;
};

/// It passes over the items that need more than a worker's share of the memory, which the caller
/// then runs alone. After a request to stop, it returns once the workers have saved their work.
void run_on_workers(const Workers& workers, std::span<const Index> items,
                    const MakeRunner& make_runner, Session& session, const WorkerEvents& events);

/// The item's reports, in which an Error or a stop shows as the status of the last step.
std::vector<Report> reports_of_attempt(const ItemRunner& runner, Index item);

}  // namespace weft::io
