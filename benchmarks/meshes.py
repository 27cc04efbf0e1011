"""Meshes in memory to 12 shaded and depth views, and to solid voxels, each on one thread."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial

os.environ["PYOPENGL_PLATFORM"] = "osmesa"
os.environ["LP_NUM_THREADS"] = "1"

import numpy as np
import open3d
import pyrender
import trimesh
from scipy import ndimage

from benchmarks.timing import Ratio, in_turns, seconds
from trainers.data.geometry import read_geometry
from trainers.data.meshes import Mesh
from trainers.data.render import DISTANCE, ELEVATION, SIZE, render
from trainers.data.sources import file_reader, open_dataset
from trainers.data.voxelise import EXTENT, voxelise

MESHES, VIEWS = 24, 12
FIELD = 2 * np.arcsin(1 / DISTANCE)
TURNS = 2 * np.pi * np.arange(VIEWS) / VIEWS
BACKS = np.stack([np.sin(TURNS), -np.cos(TURNS), np.full(VIEWS, np.tan(ELEVATION))], 1) * np.cos(ELEVATION)


def in_unit_ball(mesh: Mesh) -> np.ndarray:
    return (mesh.vertices - mesh.centre) / np.linalg.norm(mesh.vertices - mesh.centre, axis=1).max()


def ray_scene(vertices: np.ndarray, mesh: Mesh) -> open3d.t.geometry.RaycastingScene:
    scene = open3d.t.geometry.RaycastingScene(nthreads=1)
    scene.add_triangles(vertices.astype(np.float32), mesh.faces.astype(np.uint32))
    return scene


def by_ray_casting(rays: list[open3d.core.Tensor], mesh: Mesh) -> list[tuple[np.ndarray, np.ndarray]]:
    scene = ray_scene(in_unit_ball(mesh), mesh)
    hits = (scene.cast_rays(one, nthreads=1) for one in rays)
    backs = BACKS.astype(np.float32)
    return [
        (abs(hit["primitive_normals"].numpy() @ back), hit["t_hit"].numpy())
        for hit, back in zip(hits, backs, strict=True)
    ]


def by_opengl(renderer: pyrender.OffscreenRenderer, mesh: Mesh) -> list[tuple[np.ndarray, np.ndarray]]:
    scene = pyrender.Scene()
    scene.add(pyrender.Mesh.from_trimesh(trimesh.Trimesh(in_unit_ball(mesh), mesh.faces, process=False), smooth=False))
    nodes, pictures = [scene.add(pyrender.PerspectiveCamera(FIELD)), scene.add(pyrender.DirectionalLight())], []
    for turn, back in zip(TURNS, BACKS, strict=True):
        right, pose = [np.cos(turn), np.sin(turn), 0], np.eye(4)
        pose[:3] = np.stack([right, np.cross(back, right), back, DISTANCE * back], 1)
        for node in nodes:
            scene.set_pose(node, pose)
        pictures.append(renderer.render(scene, pyrender.RenderFlags.SKIP_CULL_FACES))
    return pictures


def in_voxels(mesh: Mesh, side: int) -> np.ndarray:
    return (mesh.vertices - mesh.centre) * (EXTENT * side / mesh.side) + side / 2


def by_trimesh(side: int, mesh: Mesh) -> np.ndarray:
    return trimesh.Trimesh(in_voxels(mesh, side), mesh.faces, process=False).voxelized(1).fill().matrix


def by_distance(side: int, mesh: Mesh) -> np.ndarray:
    """Open3D's `VoxelGrid` tests every voxel against every triangle; its distance queries are far faster."""
    points = np.indices([side] * 3, np.float32).transpose(1, 2, 3, 0).copy() + 0.5
    margin = int(side * (1 - EXTENT) / 2)
    inner = points[margin:-margin, margin:-margin, margin:-margin].copy()
    near = ray_scene(in_voxels(mesh, side), mesh).compute_distance(inner, nthreads=1).numpy() < 0.7
    return ndimage.binary_fill_holes(np.pad(near, margin))


def compare(key: str, work: str, meshes: list[Mesh], ours: Callable, others: Mapping[str, Callable]) -> Ratio:
    def on_all(way: Callable, some: list[Mesh] = meshes) -> None:
        for mesh in some:
            way(mesh)

    for way in (ours, *others.values()):
        way(meshes[0])
    trials = {name: seconds(partial(on_all, way, meshes[:6])) for name, way in others.items()}
    best, other = sorted(trials, key=trials.__getitem__)
    faces = f"{len(meshes)} meshes of {sum(len(mesh.faces) for mesh in meshes):,} faces"
    times = in_turns(partial(on_all, others[best]), partial(on_all, ours))
    return Ratio(
        key, f"{faces} to {work}", best, *times, f"{other} takes {trials[other] / trials[best]:.1f} times as long"
    )


def measure(meshes: str) -> Iterator[Ratio]:
    dataset = open_dataset(meshes)
    read = file_reader(dataset)
    some = [read_geometry([(name, read(name)) for name in shape.files], shape.up) for shape in dataset.shapes[:MESHES]]
    camera = open3d.t.geometry.RaycastingScene.create_rays_pinhole
    rays = [camera(np.degrees(FIELD), [0, 0, 0], DISTANCE * back, [0, 0, -1], SIZE, SIZE) for back in BACKS]
    renderers = {
        "Open3D": partial(by_ray_casting, rays),
        "pyrender": partial(by_opengl, pyrender.OffscreenRenderer(SIZE, SIZE)),
    }
    yield compare("views", f"{VIEWS} views", some, partial(render, views=VIEWS), renderers)
    for key, side in (("voxels", 32), ("voxels:64", 64)):
        others = {"Open3D": partial(by_distance, side), "trimesh": partial(by_trimesh, side)}
        yield compare(key, f"{side}³ voxels", some, partial(voxelise, resolution=side), others)
