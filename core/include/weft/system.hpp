// What a host needs from the operating system.
#pragma once

#include <weft/tensor.hpp>

#include <filesystem>

namespace weft {

/// The address of `symbol` in a shared library, which is bound at once and never unloaded: threads
/// and exit handlers that a library leaves behind would crash without it. Throws Error with the
/// loader's reason.
void* load_symbol(const std::filesystem::path& library, const char* symbol);

/// The running program's file, with links resolved.
std::filesystem::path program_path();

/// The folder that holds the core library.
std::filesystem::path library_folder();

/// Bytes that this process can still have: the least that the machine, its control group and its
/// address-space limit allow.
Index available_memory();

}  // namespace weft
