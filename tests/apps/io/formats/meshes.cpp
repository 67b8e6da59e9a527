// Mesh files, as modellers export them and as they get damaged.
#include <bit>

#include "files/bytes.hpp"
#include "flip/checks/meshes.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const std::string cube_points = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n0 0 1\n1 0 1\n1 1 1\n0 1 1\n";
constexpr std::array<std::array<int, 4>, 6> cube_quads{
    {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4}, {2, 3, 7, 6}, {0, 4, 7, 3}, {1, 2, 6, 5}}};

std::string with_every(std::string text, const std::string& old, const std::string& replacement) {
  for (std::size_t at = text.find(old); at != std::string::npos;
       at = text.find(old, at + replacement.size()))
    text.replace(at, old.size(), replacement);
  return text;
}

std::string float_bytes(float value) {
  return formats::little_endian(std::bit_cast<std::uint32_t>(value), 4);
}

/// Indices count from `first`, and have `tail` after them.
std::string obj_cube(int first = 1, const std::string& tail = "") {
  std::string text = with_every("mtllib missing.mtl\no Cube\n" + cube_points, "\n0", "\nv 0");
  text = with_every(text, "\n1", "\nv 1") + "vt 0 0\nvn 0 1 0\nusemtl Glass\n";
  for (const auto& quad : cube_quads) {
    text += 'f';
    for (const int corner : quad) text += concat(' ', corner + first, tail);
    text += '\n';
  }
  return text;
}

std::string ply_cube(bool is_binary) {
  std::string text = concat("ply\nformat ", is_binary ? "binary_little_endian" : "ascii",
                            " 1.0\ncomment A cube\nelement vertex 8\nproperty float x\nproperty "
                            "float y\nproperty float z\n"
                            "element face 6\nproperty list uchar int vertex_indices\nend_header\n");
  for (const char digit : cube_points) {
    if (!is_binary) text += digit;
    if (is_binary && digit >= '0') text += float_bytes(digit == '1' ? 1 : 0);
  }
  for (const auto& quad : cube_quads) {
    text += is_binary ? '\4' : '4';
    for (const int corner : quad)
      text += is_binary ? formats::little_endian(corner, 4) : concat(' ', corner);
    if (!is_binary) text += '\n';
  }
  return text;
}

/// Many programs start a binary STL file with "solid" too.
std::string stl_cube(bool is_binary) {
  std::string text = "solid cube\n";
  if (is_binary) text += std::string(80 - text.size(), ' ') + formats::little_endian(12, 4);
  for (const auto& triangle : cube()) {
    text += is_binary ? std::string(12, '\0') : "facet normal 0 0 0\n  outer loop\n";
    for (const auto& [x, y, z] : triangle)
      text += is_binary ? float_bytes(x) + float_bytes(y) + float_bytes(z)
                        : concat("    vertex ", x, ' ', y, ' ', z, '\n');
    text += is_binary ? std::string(2, '\0') : "  endloop\nendfacet\n";
  }
  return is_binary ? text : text + "endsolid cube\n";
}

struct MeshFixture : CommandFixture {
  /// The mesh lies beside the config, and not in the working folder.
  void write_scene(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories(folder / "shot");
    write_text(folder / "shot" / name, content);
    write_text(folder / "shot/scene.toml",
               "operation = 'flip'\nresolution = [9, 9, 9]\ncell-size = 0.25\nframes = 0\noutput = "
               "'out'\nwrite = ['particles']\n"
               "[[liquid]]\nmesh = { file = '" +
                   name + "', translate = [0.5, 0.5, 0.5] }\n");
  }

  [[nodiscard]] std::string particles_from(const std::string& name,
                                           const std::string& content) const {
    write_scene(name, content);
    std::filesystem::remove_all(folder / "shot/out");
    succeed("run shot/scene.toml");
    return read_text(folder / "shot/out/particles_0000.ply");
  }

  [[nodiscard]] std::string refusal_of(const std::string& name, const std::string& content) const {
    write_scene(name, content);
    return refusal("run shot/scene.toml");
  }
};

}  // namespace

TEST_SUITE_BEGIN("meshes");

TEST_CASE_FIXTURE(MeshFixture, "every way to save a cube gives the same liquid") {
  const std::string expected = particles_from("plain.obj", obj_cube());
  CHECK(expected.substr(0, 100) == Containing{"element vertex 512\n"});
  const std::map<std::string, std::string> files{
      {"relative.obj", obj_cube(-8)},
      {"textured.obj", obj_cube(1, "/1/1")},
      {"Windows cubé.OBJ", "\xEF\xBB\xBF" + with_every(obj_cube(), "\n", "\r\n")},
      {"commas.obj", with_every(obj_cube(), "v 1 ", "v 1,0 ")},
      {"no-zeros.obj", with_every(obj_cube(), "v 1 ", "v .1e1 ")},
      {"text.ply", ply_cube(false)},
      {"windows.ply", with_every(ply_cube(false), "\n", "\r\n")},
      {"binary.ply", ply_cube(true)},
      {"text.stl", stl_cube(false)},
      {"binary.stl", stl_cube(true)},
      {"padded.stl", stl_cube(true) + "\r\n"},
      {"misnamed.obj", stl_cube(true)}};
  for (const auto& [name, content] : files) {
    CAPTURE(name);
    CHECK((particles_from(name, content) == expected));
  }
}

TEST_CASE_FIXTURE(MeshFixture, "a mesh that cannot be used is refused, by its name") {
  for (const std::string& whole :
       {ply_cube(false), ply_cube(true), stl_cube(false), stl_cube(true)}) {
    for (const std::size_t size : {whole.size() - 15, whole.size() / 2})
      CHECK(refusal_of("cut", whole.substr(0, size)) == Containing{"truncated"});
  }
  CHECK(refusal_of("empty.obj", "") == Containing{"empty.obj': it is empty"});
  CHECK(refusal_of("points.obj", "v 0 0 0\nv 1 1 1\n") == Containing{"no faces"});
  CHECK(refusal_of("far.obj", obj_cube(5)) == Containing{"far.obj"});
  CHECK(refusal_of("far.ply", with_every(ply_cube(false), "4 0 3", "4 9 3")) ==
        Containing{"not in the file"});
  CHECK(refusal_of("minus.ply", with_every(ply_cube(false), "4 0 3", "4 -5 3")) ==
        Containing{"not in the file"});
  CHECK(refusal_of("huge.ply", with_every(ply_cube(true), "vertex 8", "vertex 2000000000")) ==
        Containing{"truncated"});
  CHECK(refusal_of("endless.ply", with_every(ply_cube(false), "end_header", "send_header")) ==
        Containing{"not a line of its own"});
  CHECK(refusal_of("blank.ply", with_every(ply_cube(false), "4 0 3", "0\n4 0 3")) ==
        Containing{"a face has no vertices"});
  CHECK(refusal_of("nan.obj", with_every(obj_cube(), "v 1 1 1", "v 1 nan 1")) == Containing{"NaN"});
  CHECK(
      refusal_of("away.obj", with_every(with_every(obj_cube(), "v 1 ", "v 8 "), "v 0 ", "v 7 ")) ==
      Containing{"'away.obj' runs from 7.5, 0.5, 0.5 to 8.5, 1.5, 1.5"});
  std::filesystem::remove(folder / "shot/away.obj");
  CHECK(refusal("run shot/scene.toml") == Containing{"cannot read 'shot/away.obj'"});
}

TEST_CASE_FIXTURE(MeshFixture, "a bake does not go on with a mesh that has changed") {
  write_scene("cube.obj", obj_cube());
  succeed("run shot/scene.toml");
  succeed("run shot/scene.toml --resume --frames 1");
  write_scene("cube.obj", with_every(obj_cube(), "v 1 1 1", "v 1 1.2 1"));
  CHECK(refusal("run shot/scene.toml --resume --frames 2") ==
        Containing{"what a mesh's file holds differs"});
}
