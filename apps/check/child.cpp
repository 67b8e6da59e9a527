#include "check/child.hpp"

#include <weft/gather.hpp>

#include <iostream>

#include "check/laws/sample.hpp"
#include "check/selection.hpp"

namespace weft::conformance {
namespace {

Placement requested_placement(const Request& request, const Selection& selection) {
  Placement placement = request.placement;
  // The cases are for the selected backend, so `auto` must not pass over it if its GPUs are taken.
  const std::string& name = selection.backend_name;
  const Backend* first = selection.registry.find(name.substr(0, name.find('+')));
  placement.backend = selection.backend->name();
  if (first != nullptr && first->connects()) placement.backend.insert(0, first->name() + '+');
  placement.log = [](LogLevel, const std::string&) {};
  return placement;
}

}  // namespace

void announce(const std::string& attempt) {
  std::cout << marks::trying << attempt << '\n' << std::flush;
}

void list_cases(const Request& request) {
  const Selection selection(request);
  Placement placement = requested_placement(request, selection);
  placement.communicator = std::make_shared<SingleProcess>();
  // A device that does not exist is one error here, and not the failure of every case.
  placement = selection.registry.place(selection.operations.front(), placement);

  for (const auto& config : request.configs)
    read_sample(selection.registry, config, request.overrides, placement);

  if (selection.plugin != nullptr) {
    (void)selection.plugin->table();  // Throws if the library cannot be loaded.
    std::cout << marks::heading << "Checking " << selection.plugin->path().string() << " on "
              << placement.backend << '\n';
  }
  for (std::size_t number = 0; number < selection.cases.size(); ++number) {
    const Case& one = selection.cases[number];
    const bool is_offered = selection.offers(one.operation);
    if (one.kind != CaseKind::precondition) {
      std::cout << (is_offered
                        ? concat(marks::offered, number, ' ', static_cast<int>(one.kind), ' ')
                        : concat(marks::lacking))
                << one.operation << ": " << one.name << '\n';
    } else if (is_offered) {
      one.run({selection.registry, *selection.backend, placement});
    }
  }
}

void run_cases(const Request& request, cli::Console& console) {
  const Selection selection(request);
  const Placement placement =
      selection.registry.place(selection.cases.at(request.case_numbers.front()).operation,
                               requested_placement(request, selection));
  console.join(placement.communicator);
  const bool joins = placement.backend != selection.backend->name();
  for (const std::size_t number : request.case_numbers) {
    const Subject subject{selection.registry, *selection.backend, placement, request.handed_over};
    std::string verdict;
    try {
      selection.cases.at(number).run(subject);
      verdict = "1 " + join(subject.remarks, "; ");
    } catch (const Unsupported& unsupported) {
      verdict = concat("0 ", unsupported.what());
    } catch (const ContinueInNewProcess& handover) {
      verdict = concat("2 ", handover.what());
    } catch (const RefusedConfig& refusal) {
      std::cout << marks::refused << printable(refusal.what()) << '\n' << std::flush;
      throw;
    }
    barrier(*placement.communicator);
    std::cout << marks::ended << (joins ? placement.communicator->ranks() : 0) << ' '
              << printable(verdict) << '\n';
  }
}

}  // namespace weft::conformance
