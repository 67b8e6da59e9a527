#include "formats/mesh/gltf/codec/load.hpp"

#include <set>

#include "files/bytes.hpp"
#include "files/c_locale.hpp"
#include "files/files.hpp"
#include "formats/json/json.hpp"

namespace weft::formats {
namespace {

namespace fs = std::filesystem;

constexpr const char* other_version = "its version of glTF is not supported; export it as glTF 2";

/// tinygltf takes a value of the wrong kind, such as an offset of 16.0, for an absent one.
void require_plain_values(const Value& value, const std::string& key = "") {
  static const std::set<std::string> counts{"POSITION",   "bufferView", "byteLength", "byteOffset",
                                            "byteStride", "children",   "indices",    "mesh",
                                            "mode",       "nodes",      "scene"};
  static const std::set<std::string> reals{"matrix", "rotation", "scale", "translation", "weights"};
  const auto* integer = value.get_if<Index>();
  if (const auto* table = value.get_if<Options>()) {
    for (const auto& [name, item] : *table) {
      if (name == "extras" || name == "extensions" || name == "materials") continue;
      const bool is_list = reals.contains(name) || name == "children" || name == "primitives";
      if (is_list && item.type() != ValueType::list)
        throw DamagedGltf(concat("its '", name, "' is not a list"));
      require_plain_values(item, name);
    }
  } else if (const auto* list = value.get_if<Value::List>()) {
    for (const Value& item : *list) require_plain_values(item, key);
  } else if (counts.contains(key) && (integer == nullptr || *integer < 0)) {
    throw Error(concat("its '", key, "' is not written as a plain count; export it again"));
  } else if (reals.contains(key) && integer == nullptr && value.type() != ValueType::real) {
    throw DamagedGltf(concat("its '", key, "' is not a number"));
  }
}

/// The file's JSON, unless it is of a kind that is not supported, or that tinygltf mishandles. Deep
/// JSON overflows its stack, and it reads past the end of a GLB file that is a few bytes short.
Value checked_description(std::string_view content, bool is_glb) {
  if (const Bytes glb{content, false}; is_glb) {
    if (glb.number(4, 4) != 2) throw Error(other_version);
    content = glb.text(20, glb.number(12, 4));
    if (const std::size_t next = 20 + content.size();
        next < glb.number(8, 4) && next + 8 + glb.number(next, 4) > glb.all.size())
      throw Truncated();
  }
  Options description;
  try {
    description = parse_attributes(content);
  } catch (const DeepJson& failure) {
    throw Error(concat(failure.what(), "; export it without its extras"));
  } catch (const Error&) {
    throw Error("its JSON is damaged or truncated; copy or export it again");
  }
  const auto* asset = find_item<Options>(description, "asset");
  if (asset == nullptr) throw Error("it is JSON, and not glTF; export it as OBJ, STL, PLY or glTF");
  const auto* version = find_item<std::string>(*asset, "version");
  if (version == nullptr || !version->starts_with('2')) throw Error(other_version);
  if (const auto* required = find_item<Value::List>(description, "extensionsRequired")) {
    for (const char* name :
         {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}) {
      if (std::ranges::count(*required, Value(std::string(name))) > 0)
        throw Error(concat(name, " is not supported; export it without compression"));
    }
  }
  Value result(std::move(description));
  require_plain_values(result);
  return result;
}

/// A glTF file may come from anyone, so a buffer that it names must lie in or below `folder`.
fs::path buffer_path(const fs::path& folder, const std::string& name) {
  const fs::path path = fs::path(name).lexically_normal();
  if (path.empty() || path.is_absolute() || *path.begin() == ".." ||
      name.find(":/") != std::string::npos || name.find('\0') != std::string::npos) {
    throw Error(concat("its buffer ", excerpt(name),
                       " is not a file in its own folder; put it there, or export a .glb file"));
  }
  // tinygltf has turned any plus sign into a space, so a space may stand for either.
  const auto spaced = [](char letter) { return letter == '+' ? ' ' : letter; };
  fs::path file = folder / ".";
  for (const fs::path& part : path) {
    std::error_code ignored;
    const fs::path parent = std::exchange(file, file / part);
    if (fs::exists(file)) continue;
    for (const fs::path& other : fs::directory_iterator(parent, ignored)) {
      if (std::ranges::equal(other.filename().native(), part.native(), {}, spaced, spaced))
        file = other;
    }
  }
  if (fs::is_regular_file(file)) return file;
  throw Error(concat("its buffer ", excerpt(name), " is missing; put that file beside it"));
}

/// The state of a load, and the callbacks through which tinygltf reaches other files.
struct Loading {
  fs::path folder;
  Value description;
  tinygltf::Model model{};

  /// tinygltf looks for buffers before it has read the accessors, and for images after.
  static std::string locate(const std::string& name, void* self) {
    const auto& [folder, description, model] = *static_cast<Loading*>(self);
    return model.accessors.empty() ? buffer_path(folder, name) : "";
  }

  /// A file may be longer than its buffer, which tinygltf would refuse.
  static bool read(std::vector<unsigned char>* bytes, std::string* /*error*/,
                   const std::string& path, void* self) {
    const auto& [folder, description, model] = *static_cast<Loading*>(self);
    const Value& buffer =
        find_item<Value::List>(description.get<Options>(), "buffers")->at(model.buffers.size());
    const Index size = *find_item<Index>(buffer.get<Options>(), "byteLength");
    const Content file = map_file(path, Paging::on_demand);
    if (std::ssize(file.bytes) < size)
      throw Error("one of its buffers is truncated; copy or export it again");
    require_memory(size);
    bytes->assign(file.bytes.begin(), file.bytes.begin() + size);
    return true;
  }

  /// It is a template because only newer releases of tinygltf ask for a file's size.
  template <class Callbacks = tinygltf::FsCallbacks>
  Callbacks callbacks() {
    Callbacks all{};
    all.FileExists = tinygltf::FileExists;
    all.ExpandFilePath = locate;
    all.ReadWholeFile = read;
    all.WriteWholeFile = tinygltf::WriteWholeFile;
    all.user_data = this;
    if constexpr (requires { all.GetFileSizeInBytes; }) {
      all.GetFileSizeInBytes = [](std::size_t* size, std::string*, const std::string& path, void*) {
        *size = fs::file_size(path);
        return true;
      };
    }
    return all;
  }
};

}  // namespace

tinygltf::Model load_gltf(std::string_view content, const fs::path& folder) {
  const bool is_glb = content.starts_with("glTF");
  Loading loading{folder, checked_description(content, is_glb)};
  tinygltf::TinyGLTF loader;
  loader.SetFsCallbacks(loading.callbacks());
  loader.SetImageLoader([](auto...) { return true; }, nullptr);

  const CLocaleScope c_locale;
  tinygltf::Model& model = loading.model;
  std::string errors;
  std::string warnings;
  const auto* bytes = reinterpret_cast<const unsigned char*>(content.data());
  const bool is_loaded =
      is_glb ? loader.LoadBinaryFromMemory(&model, &errors, &warnings, bytes, content.size())
             : loader.LoadASCIIFromString(&model, &errors, &warnings, content.data(),
                                          content.size(), "");
  // tinygltf leaves out a primitive whose attributes are wrong, and goes on.
  if (!is_loaded || errors.find("'attributes'") != std::string::npos) {
    throw Error(concat("tinygltf refuses it: ", excerpt(errors.substr(0, errors.find('\n')), 80),
                       "; copy or export it again"));
  }
  return std::move(model);
}

}  // namespace weft::formats
