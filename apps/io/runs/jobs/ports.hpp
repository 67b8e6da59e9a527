// Joins the user's files to an operation's ports, each in the form that suits it.
#pragma once

#include <weft/operation.hpp>

#include <filesystem>
#include <vector>

#include "common/console.hpp"
#include "formats/data_file.hpp"
#include "runs/options/settings.hpp"

namespace weft::cli {

/// An output that the user wants.
struct Output {
  PortInfo port;
  std::filesystem::path path;
  formats::Format format;
  bool replaces_input = false;
};

/// Marks the ports that are wanted, and no others. Throws InputError if a file suits no form.
std::vector<Output> choose_outputs(const OperationInfo& info, const Settings& settings,
                                   Operation& operation);

/// Returns their memory, which must outlive the runs. Throws InputError if the ranks' differ.
std::vector<formats::Input> bind_inputs(const OperationInfo& info, const Settings& settings,
                                        const formats::FileOptions& options, Operation& operation,
                                        Console& console);

/// The port, and then its other forms.
std::vector<PortInfo> forms_of(const OperationInfo& info, const std::string& port);

std::vector<PortKind> kinds_of(const std::vector<PortInfo>& forms);

}  // namespace weft::cli
