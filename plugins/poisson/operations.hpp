// Adds the edits to a plugin, for any executor.
#pragma once

#include <weft/sdk/operations.hpp>

#include <poisson/poisson.hpp>

namespace weft::poisson {

/// The edits differ only in the options and ports that they declare.
template <Executor Ex, class Declared>
struct PoissonWith final : Poisson<Ex> {
  using Arguments = Declared;
  using Poisson<Ex>::Poisson;
};

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  const auto add = [&]<class Declared>(const Declared&, const char* name, const char* summary) {
    operations.template add<PoissonWith<Ex, Declared>>(name, summary);
  };
  using enum Edit;
  add(ArgumentsOf<blend>(), "poisson", "Blends a patch of one image into another without a seam");
  add(ArgumentsOf<fill>(), "fill", "Removes a blemish, and fills its place smoothly");
  add(ArgumentsOf<recolour>(), "recolour", "Changes the colour of an object in an image");
  add(ArgumentsOf<relight>(), "relight", "Lifts shadows and softens highlights in an image");
  add(ArgumentsOf<flatten>(), "flatten", "Smooths away an image's texture, and keeps its edges");
  add(ArgumentsOf<tile>(), "tile", "Makes a texture repeat without a seam");
  add(ArgumentsOf<integrate>(), "integrate", "Finds the array that has a gradient or a Laplacian");
  add(DropInArguments(), "_poisson", "Edits for weft.cv2 and weft.fpie");
}

}  // namespace weft::poisson
