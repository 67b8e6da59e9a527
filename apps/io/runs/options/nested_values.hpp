// The parts of an option that is a table or a list.
#pragma once

#include <weft/description.hpp>

#include <functional>
#include <string>

namespace weft::io {

/// The option's name in a key such as "liquid.0.sphere.radius" or "liquid[0].sphere.radius".
std::string head_of(const std::string& key);

/// The key as an OptionError spells it, with its numbers in brackets.
std::string bracketed(const std::string& key);

/// A copy of the option's value, in which the part that `key` names is what `make_part` returns for
/// that part's declaration. Throws OptionError if there is no such part.
Value with_part(const OptionInfo& option, const Value& whole, const std::string& key,
                const std::function<Value(const OptionInfo&)>& make_part);

/// The value in a table that a key such as "liquid.0.sphere" names; none if there is no such value.
Value part_of(const Options& table, const std::string& key);

/// Whether the option, or a field at any depth, names a file that the host reads.
bool names_files(const OptionInfo& option);

/// Gives the new text for the name of a file. `key` is such as "liquid[1].mesh.file".
using Renaming =
    std::function<std::string(const OptionInfo&, const std::string& key, const std::string& text)>;

/// A copy of the value, with each file's name replaced. The value need not have been resolved.
Value with_files_renamed(const OptionInfo& option, const Value& value, const std::string& key,
                         const Renaming& rename);

}  // namespace weft::io
