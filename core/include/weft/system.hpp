// What a host needs from the operating system.
#pragma once

#include <weft/tensor.hpp>

#include <filesystem>

namespace weft {

/// The address of `symbol` in a shared library, which is bound at once and never unloaded: threads
/// and exit handlers that a library leaves behind would crash without it. Throws Error with the
/// loader's reason.
void* load_symbol(const std::filesystem::path& library, const char* symbol);

/// A library whose static initialiser throws is turned down, but it leaves the system's loader
/// locked against other threads. A program that has done nothing yet may pass main's `argv` here:
/// it is then started afresh without that library. Once a Registry has been made, or null is
/// passed, such a program is ended instead, with a line that names the library.
void allow_restart(char** arguments);

/// The running program's file, with links resolved.
std::filesystem::path program_path();

/// The folder that holds the core library.
std::filesystem::path library_folder();

/// The bytes that this process can still allocate: the least that the machine, its control group
/// and its address-space limit allow. The first two are divided among `sharers` processes.
Index available_memory(int sharers = 1);

/// The cores that this process can keep busy: the fewer of those that its affinity mask and its
/// control group's quota allow. At least 1.
int usable_cores();

}  // namespace weft
