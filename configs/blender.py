"""Loads a bake of `weft flip` into Blender, as objects that follow the timeline.

    blender --python configs/blender.py -- out/tap

In Blender's text editor, set FOLDER instead. Each vertex has the attribute `velocity`, which Cycles
blurs motion by. Whitewater is a second object, of loose vertices with `lifetime` and `kind`.
"""

import csv
import math
import struct
import sys
from array import array
from pathlib import Path

import bpy

FOLDER = Path(sys.argv[-1] if "--" in sys.argv else "/path/to/out/tap").resolve()


def load_ply(path: Path, mesh: bpy.types.Mesh) -> None:
    header, _, body = path.read_bytes().partition(b"end_header\n")
    lines = [line.split() for line in header.decode().splitlines()]
    names = [line[2] for line in lines if line[:2] == ["property", "float"]]
    count = next(int(line[2]) for line in lines if line[:2] == ["element", "vertex"])
    numbers = array("f", body[: 4 * count * len(names)])
    column = {name: numbers[i :: len(names)] for i, name in enumerate(names)}
    triangles = list(struct.iter_unpack("<xIII", body[4 * len(numbers) :]))

    mesh.from_pydata(list(zip(column["x"], column["y"], column["z"])), [], triangles)
    mesh.polygons.foreach_set("use_smooth", [True] * len(triangles))
    velocities = [
        v for row in zip(column["vx"], column["vy"], column["vz"]) for v in row
    ]
    mesh.attributes.new("velocity", "FLOAT_VECTOR", "POINT").data.foreach_set(
        "vector", velocities
    )
    for name in {"lifetime", "kind"} & column.keys():
        mesh.attributes.new(name, "FLOAT", "POINT").data.foreach_set(
            "value", column[name]
        )


def show_weft_frame(scene: bpy.types.Scene, *_: object) -> None:
    for thing in scene.objects:
        if "weft_files" in thing:
            thing.data.clear_geometry()
            path = Path(f"{thing['weft_files']}_{scene.frame_current:04d}.ply")
            if path.exists():
                load_ply(path, thing.data)


def add_bake(scene: bpy.types.Scene) -> None:
    frames = sorted(int(path.stem[5:]) for path in FOLDER.glob("mesh_*.ply"))
    if not frames:
        raise FileNotFoundError(
            f"{FOLDER} has no mesh_0000.ply; bake with --write mesh"
        )
    for prefix, name in (("mesh", "Liquid"), ("diffuse", "Whitewater")):
        files = str(FOLDER / prefix)
        is_new = all(thing.get("weft_files") != files for thing in scene.objects)
        if is_new and any(FOLDER.glob(f"{prefix}_*.ply")):
            thing = bpy.data.objects.new(name, bpy.data.meshes.new(name))
            thing["weft_files"] = files
            thing.rotation_euler.x = math.pi / 2  # Weft has y up, and Blender z.
            scene.collection.objects.link(thing)
    scene.frame_start, scene.frame_end = frames[0], frames[-1]
    with (FOLDER / "frames.csv").open() as table:
        last = list(csv.DictReader(table))[-1]
    if float(last["time"]) > 0:
        fps = float(last["frame"]) / float(last["time"])
        scene.render.fps = max(round(fps), 1)
        scene.render.fps_base = scene.render.fps / fps
    scene.render.use_lock_interface = (
        True  # A render must not meet a mesh that is half loaded.
    )
    handlers = bpy.app.handlers.frame_change_pre
    handlers[:] = [old for old in handlers if old.__name__ != show_weft_frame.__name__]
    handlers.append(show_weft_frame)
    show_weft_frame(scene)


add_bake(bpy.context.scene)
