"""Meshes, and the shapes that the models are put together from. Lengths are in metres, and +y is up."""

from dataclasses import dataclass, replace

import numpy as np

TAU = 2 * np.pi
UP = np.array([0.0, 1, 0])


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def smoothstep(low, high, x):
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def rotation(x=0.0, y=0.0, z=0.0):
    """Degrees about x, then y, then z."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians([x, y, z])), np.sin(np.radians([x, y, z]))
    return (
        np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
        @ np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
        @ np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    )


def waves(points, seed, octaves=3):
    """Smooth noise from about -1 to 1, with features about 1 across."""
    random, total = np.random.default_rng(seed), 0
    for octave in range(octaves):
        ways = unit(random.normal(size=(6, points.shape[-1]))) * 3 * 2.1**octave
        total = total + np.sin(points @ ways.T + random.uniform(0, TAU, 6)).sum(-1) * 0.3 * 0.5**octave
    return total


@dataclass
class Mesh:
    """Colours are linear. With no normals, faces are flat."""

    positions: np.ndarray
    triangles: np.ndarray
    normals: np.ndarray = None
    uvs: np.ndarray = None
    colors: np.ndarray = None
    joints: np.ndarray = None
    weights: np.ndarray = None

    def placed(self, position=(0, 0, 0), turn=(0, 0, 0), scale=1.0):
        matrix, scale = rotation(*turn), np.broadcast_to(scale, 3)
        normals = None if self.normals is None else unit(self.normals / scale) @ matrix.T
        return replace(self, positions=self.positions * scale @ matrix.T + position, normals=normals)

    def painted(self, color):
        color = color(self.positions) if callable(color) else color
        return replace(self, colors=np.broadcast_to(color, self.positions.shape))

    def smoothed(self):
        a, b, c = self.positions[self.triangles.T]
        _, welded = np.unique(self.positions.round(5), axis=0, return_inverse=True)
        welded, sums = welded.ravel(), np.zeros_like(self.positions)
        for corner in self.triangles.T:
            np.add.at(sums, welded[corner], np.cross(b - a, c - a))
        return replace(self, normals=unit(sums[welded]))

    def box_mapped(self, size):
        """Texture coordinates along the two axes that each vertex faces least. A texture is `size` across."""
        (x, y, z), axis = self.positions.T / size, np.abs(self.normals).argmax(1)
        return replace(self, uvs=np.stack([np.where(axis == 0, z, x), np.where(axis == 1, z, -y)], 1))


def joined(meshes):
    starts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes])
    columns = {
        name: np.concatenate([getattr(mesh, name) for mesh in meshes])
        for name in ("positions", "normals", "uvs", "colors", "joints", "weights")
        if all(getattr(mesh, name) is not None for mesh in meshes)
    }
    return Mesh(triangles=np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts)]), **columns)


def sheet(points, repeats=(1, 1)):
    """A grid of points. From its front, rows run upwards and columns to the right."""
    rows, columns, _ = points.shape
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    uvs = np.stack(np.meshgrid(np.linspace(0, repeats[0], columns), np.linspace(repeats[1], 0, rows)), -1)
    return Mesh(points.reshape(-1, 3), triangles, uvs=uvs.reshape(-1, 2)).smoothed()


def pane(size, position):
    """A rectangle that faces +z, with the whole of a texture on it."""
    x, y = np.meshgrid([-0.5, 0.5], [-0.5, 0.5])
    return sheet(np.stack([x * size[0], y * size[1], 0 * x], -1) + position)


def lathe(profile, sides=24):
    """Turns a list of (radius, height), from the bottom up, about y."""
    (radii, heights), angles = np.array(profile, float).T[:, :, None], np.linspace(0, TAU, sides + 1)
    return sheet(np.stack([radii * np.sin(angles), heights + 0 * angles, radii * np.cos(angles)], -1))


def tube(path, radii, sides=8, repeats=(1, 1)):
    path, angles = np.array(path, float), np.linspace(0, TAU, sides + 1)[:, None]
    along = unit(np.gradient(path, axis=0))
    side, rings = np.eye(3)[np.abs(along[0]).argmin()], []
    for point, way, radius in zip(path, along, np.broadcast_to(radii, len(path))):
        side = unit(side - way * (side @ way))
        rings.append(point + radius * (side * np.cos(angles) + np.cross(way, side) * np.sin(angles)))
    return sheet(np.array(rings), repeats)


def cube_faces(steps):
    """The six faces of a cube from -1 to 1, with points at these `steps` along each side."""
    u, v = np.meshgrid(steps, steps)
    front = np.stack([u, v, np.ones_like(u)], -1)
    return [front @ rotation(*turn).round().T for turn in ((0, 0), (0, 90), (0, 180), (0, 270), (90, 0), (270, 0))]


def box(size, position=(0, 0, 0), turn=(0, 0, 0), bevel=0.008, texture=1.0):
    half, faces = np.array(size) / 2, []
    for face in cube_faces(np.array([-1, -0.5, 0.5, 1])):
        outward = unit(np.trunc(face))
        mesh = sheet(np.sign(face) * (half - bevel) + outward * bevel)
        mapped = replace(mesh, normals=np.broadcast_to(face.mean((0, 1)), (16, 3)), positions=mesh.positions + position)
        faces.append(replace(mesh, normals=outward.reshape(-1, 3), uvs=mapped.box_mapped(texture).uvs))
    return joined(faces).placed(position, turn)


def rock(seed, detail=10):
    """A ball of radius 1 that planes have cut pieces from."""
    random = np.random.default_rng(seed)
    planes, depths = unit(random.normal(size=(18, 3))), random.uniform(0.5, 0.9, 18)
    faces = []
    for face in cube_faces(np.linspace(-1, 1, detail)):
        way = unit(face)
        radius = (1 + ((np.maximum(way @ planes.T, 0) / depths) ** 40).sum(-1)) ** (-1 / 40)
        faces.append(sheet(way * (radius * (1 + 0.03 * waves(way * 2, seed)))[..., None]))
    return joined(faces).smoothed()


def terrain(radius, height, texture, rings=44, sides=64):
    """A disc that is finest in its middle. `height` takes an array of (x, z)."""
    radii = radius * np.expm1(np.linspace(1, 0, rings) * 5) / np.expm1(5)
    mesh = lathe([(r, 0) for r in radii], sides)
    mesh.positions[:, 1] = height(mesh.positions[:, [0, 2]])
    return replace(mesh.smoothed(), uvs=mesh.positions[:, [0, 2]] / texture)


def blades(bases, tips, widths, colors):
    """A flat triangle for each row of these: a needle, a leaf or a blade of grass."""
    corners = np.stack([bases - widths, bases + widths, tips], 1).reshape(-1, 3)
    return Mesh(corners, np.arange(len(corners)).reshape(-1, 3), colors=np.repeat(colors, 3, 0))
