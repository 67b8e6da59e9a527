// The guidance fields that are not the gradient of a picture. Each function takes a problem whose
// region and pictures are set.
#pragma once

#include <poisson/edits/host.hpp>
#include <poisson/problem/problem.hpp>

namespace weft::poisson {

GivenField relighting_field(const Host& host, const Problem& problem, const Arguments& arguments);
GivenField flattening_field(const Host& host, const Problem& problem, const Arguments& arguments);

/// That of seamlessClone, colorChange, illuminationChange or textureFlattening.
GivenField opencv_field(const Host& host, const Problem& problem, const Arguments& arguments);

/// The target of `integrate`: the input, or else zeros of the field's shape. Throws InputError if
/// the arrays do not fit each other.
Picture target_of_users_field(const Host& host, const Arguments& arguments);

/// Throws InputError if a value that it reads is not finite.
GivenField users_field(const Host& host, const Problem& problem, const Arguments& arguments);

}  // namespace weft::poisson
