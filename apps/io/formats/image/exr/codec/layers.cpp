#include "formats/image/exr/codec/layers.hpp"

#include <ImfChannelList.h>
#include <ImfHeader.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
#include <map>

#include "files/text.hpp"

namespace weft::formats {
namespace {

using Names = std::vector<std::string>;

bool is_flat(const Imf::Header& header) { return !header.hasType() || Imf::isImage(header.type()); }

std::string after_last_dot(const std::string& name) { return name.substr(name.rfind('.') + 1); }

bool is_spelled(const std::string& name, std::initializer_list<std::string_view> spellings) {
  return std::ranges::count(spellings, lower_case(after_last_dot(name))) > 0;
}

/// Nuke calls the layer that has no name "rgba".
std::string layer_name(const Imf::MultiPartInputFile& file, int part, const std::string& own) {
  if (file.parts() == 1) return own.empty() ? "rgba" : own;
  const std::string& of_part = file.header(part).name();
  return own.empty() ? of_part : own.starts_with(of_part) ? own : concat(of_part, '.', own);
}

/// Moves the colours and alpha among `channels` into the layer, if there are any colours.
void take_picture(Layer& layer, Names& channels) {
  const auto find = [&](std::initializer_list<std::string_view> spellings) -> std::string {
    const auto found =
        std::ranges::find_if(channels, [&](auto& name) { return is_spelled(name, spellings); });
    return found != channels.end() ? *found : "";
  };
  Names colours{find({"r", "red"}), find({"g", "green"}), find({"b", "blue"})};
  if (std::ranges::count(colours, "") >= 2) std::erase(colours, "");
  if (colours.empty() && !find({"y"}).empty() && find({"x"}).empty()) {
    // OpenEXR restores colour from chroma only in the first part.
    layer.has_chroma = layer.part == 0 && std::ranges::count(channels, layer.prefix + "RY") > 0;
    colours = layer.has_chroma ? Names(3) : Names{find({"y"})};
    if (layer.has_chroma)
      std::erase_if(channels, [](auto& name) { return is_spelled(name, {"y", "ry", "by"}); });
  }
  if (colours.empty()) return;
  for (std::size_t c = 0; c < colours.size(); ++c) {
    layer.channels.push_back(colours[c].empty() ? layer.prefix + "RGB"[c] : colours[c]);
  }
  const std::string alpha = find({"a", "alpha"});
  layer.is_picture = true;
  layer.has_alpha = !alpha.empty();
  if (layer.has_alpha) layer.channels.push_back(alpha);
  for (const std::string& taken : layer.channels) std::erase(channels, taken);
}

Layer lone_channel(const Imf::MultiPartInputFile& file, int part, const std::string& name) {
  return {layer_name(file, part, name), part, name.substr(0, name.rfind('.') + 1), {name}};
}

/// Every channel of a flat part is in one layer.
std::vector<Layer> layers_of(const Imf::MultiPartInputFile& file) {
  std::vector<Layer> layers;
  for (int part = 0; part < file.parts(); ++part) {
    if (!is_flat(file.header(part))) continue;
    std::map<std::string, Names> by_prefix;
    const Imf::ChannelList& all = file.header(part).channels();
    for (auto channel = all.begin(); channel != all.end(); ++channel) {
      const std::string name = channel.name();
      by_prefix[name.substr(0, name.rfind('.') + 1)].push_back(name);
    }
    for (auto& [prefix, channels] : by_prefix) {
      Layer layer{layer_name(file, part, prefix.substr(0, prefix.size() - 1)), part, prefix};
      take_picture(layer, channels);
      if (!layer.is_picture &&
          (!prefix.empty() || file.parts() > 1 || channels == Names{"X", "Y", "Z"})) {
        // The names are in alphabetical order, but a vector ends with W.
        if (is_spelled(channels[0], {"w"})) std::ranges::rotate(channels, channels.begin() + 1);
        layer.channels = std::exchange(channels, {});
      }
      if (!layer.channels.empty()) layers.push_back(std::move(layer));
      for (const std::string& name : channels) layers.push_back(lone_channel(file, part, name));
    }
  }
  return layers;
}

std::string listed(const std::vector<Layer>& layers, std::size_t most) {
  Names names;
  for (const Layer& layer : layers) {
    if (names.size() < most) names.push_back(excerpt(layer.name));
  }
  return join(names) + (layers.size() > most ? concat(" and ", layers.size() - most, " more") : "");
}

/// How sure it is that a layer is the finished picture. A stereo file's first view is its default.
int rank_of(const Imf::MultiPartInputFile& file, const Layer& layer) {
  if (!layer.is_picture) return 0;
  const Imf::Header& header = file.header(layer.part);
  const Imf::Header& first = file.header(0);
  if (header.hasView() && first.hasView() && header.view() != first.view()) return 1;
  const std::string view = header.hasView() ? header.view()
                           : Imf::hasMultiView(header) && !Imf::multiView(header).empty()
                               ? Imf::multiView(header).front()
                               : "";
  std::string name = layer.name;
  if (!view.empty() && name.size() > view.size() && name.ends_with(view))
    name.resize(name.size() - view.size() - 1);
  const bool is_finished = name == view || is_spelled(name, {"rgba", "rgb", "combined", "beauty",
                                                             "finalimage", "color", "c"});
  if (!is_finished) return layer.prefix.empty() && layer.part == 0 ? 3 : 2;
  if (layer.prefix.empty()) return 6;
  return name == "Composite.Combined" ? 5 : 4;  // Blender's compositor comes after its view layers.
}

std::vector<Layer> finished_pictures(const Imf::MultiPartInputFile& file,
                                     std::vector<Layer> layers) {
  int best = 0;
  for (const Layer& layer : layers) best = std::max(best, rank_of(file, layer));
  std::erase_if(layers, [&](const Layer& layer) { return rank_of(file, layer) < best; });
  return layers;
}

/// Those with exactly that name; or else those that have it between dots, in any case. Layers come
/// before single channels.
std::vector<Layer> layers_named(const Imf::MultiPartInputFile& file,
                                const std::vector<Layer>& layers, const std::string& wanted) {
  std::vector<Layer> channels;
  for (const Layer& layer : layers) {
    for (const std::string& name : layer.channels) {
      if (file.header(layer.part).channels().findChannel(name) != nullptr)
        channels.push_back(lone_channel(file, layer.part, name));
    }
  }
  const auto dotted = [](const std::string& name) { return concat('.', lower_case(name), '.'); };
  for (const bool is_exact : {true, false}) {
    for (std::vector<Layer> found : {layers, channels}) {
      std::erase_if(found, [&](const Layer& layer) {
        return is_exact ? layer.name != wanted
                        : dotted(layer.name).find(dotted(wanted)) == std::string::npos;
      });
      if (!found.empty()) return found;
    }
  }
  return {};
}

}  // namespace

Layer choose_layer(const Imf::MultiPartInputFile& file, Purpose purpose,
                   const FileOptions& options) {
  constexpr std::size_t most_names = 12;
  const std::vector<Layer> layers = layers_of(file);
  if (layers.empty())
    throw Error(
        "it is a deep image, which is not supported; flatten it, as oiiotool --flatten does");
  const std::vector<Layer> named =
      options.layer.empty() ? layers : layers_named(file, layers, options.layer);
  if (named.empty() && layers.size() == 1 && purpose != Purpose::array) {
    // The option holds for all the pictures of a run, and may be meant for another one.
    options.note(concat("has only the layer ", listed(layers, 1), ", which is read"));
    return layers[0];
  }
  if (named.empty()) {
    throw Error(concat("it has no layer ", excerpt(options.layer), "; give --layer one of ",
                       listed(layers, most_names)));
  }
  const std::vector<Layer> finished = finished_pictures(file, named);
  // A name such as "ViewLayer" stands for the finished picture among its layers.
  if (finished.size() == 1 &&
      (options.layer.empty() || named.size() == 1 || rank_of(file, finished[0]) >= 4)) {
    return finished[0];
  }
  throw Error(concat("it has several layers, and a run takes one; give --layer one of ",
                     listed(options.layer.empty() ? finished : named, most_names)));
}

std::string other_passes(const Imf::MultiPartInputFile& file, const Layer& chosen) {
  std::vector<Layer> others = layers_of(file);
  std::erase_if(others, [&](const Layer& layer) {
    return layer.part == chosen.part && layer.channels == chosen.channels;
  });
  for (int part = 0; part < file.parts(); ++part) {
    if (!is_flat(file.header(part))) others.push_back({layer_name(file, part, "")});
  }
  return listed(others, 3);
}

}  // namespace weft::formats
