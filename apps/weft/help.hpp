// Prints --help from what the operations declare.
#pragma once

#include <weft/registry.hpp>

#include <string>

namespace weft::cli {

const char* name_of(ValueType type);
const char* name_of(PortKind kind);
const char* name_of(Kind kind);

/// Prints a term with its meaning in a column beside it, wrapped to 100 characters.
void print_row(const std::string& term, const std::string& meaning);

/// Prints every operation's options in Markdown.
void print_reference(const Registry& registry);

void print_help(const Registry& registry);
void print_run_help();
void print_bench_help();
void print_help(const OperationInfo& operation);

}  // namespace weft::cli
