"""A robot that runs on the spot, facing +z. It is 1.8 high, and its body is one skinned surface."""

from dataclasses import replace

import numpy as np
from geometry import TAU, Mesh, box, cube_faces, joined, sheet, smoothstep, tube, unit
from textures import Material, blend

STRIDE_SECONDS = 0.72
# A name, a parent, where the bone starts and ends, and its radius at each end.
SPINE = [
    ("hips", None, (0, 0.97, 0), (0, 1.1, 0), 0.115, 0.09),
    ("chest", "hips", (0, 1.12, 0), (0, 1.38, 0.005), 0.09, 0.125),
    ("head", "chest", (0, 1.5, 0), (0, 1.62, 0.01), 0.045, 0.04),
]
LIMBS = [
    ("arm", "chest", (0.2, 1.44, 0), (0.29, 1.17, 0), 0.058, 0.038),
    ("forearm", "arm", (0.29, 1.17, 0), (0.36, 0.9, 0), 0.044, 0.028),
    ("thigh", "hips", (0.095, 0.93, 0), (0.125, 0.52, 0.01), 0.085, 0.05),
    ("shin", "thigh", (0.125, 0.52, 0.01), (0.14, 0.09, -0.01), 0.056, 0.033),
    ("foot", "shin", (0.14, 0.07, -0.02), (0.14, 0.035, 0.14), 0.045, 0.033),
]


def bones():
    every = [(name, parent, np.array(start), np.array(end), *radii) for name, parent, start, end, *radii in SPINE]
    for side, flip in (("left", (1, 1, 1)), ("right", (-1, 1, 1))):
        for name, parent, start, end, *radii in LIMBS:
            parent = parent if parent in ("hips", "chest") else f"{side} {parent}"
            every.append((f"{side} {name}", parent, np.multiply(start, flip), np.multiply(end, flip), *radii))
    return every


def bone_distances(points):
    distances = []
    for name, _, start, end, first, last in bones():
        offsets = (points - start) * ((0.76, 1, 1.05) if name in ("hips", "chest") else 1)
        share = np.clip(offsets @ (end - start) / ((end - start) @ (end - start)), 0, 1)
        distances.append(np.linalg.norm(offsets - share[..., None] * (end - start), axis=-1) - first - (last - first) * share)
    return np.array(distances)


def surface_net(field, corner, cell):
    """The surface on which a grid of signed distances is 0 (Gibson, 1998)."""
    shifts = np.array(list(np.ndindex(2, 2, 2)))
    corners = np.stack([field[tuple(slice(at, side - 1 + at) for at, side in zip(shift, field.shape))] for shift in shifts], -1)
    is_crossed = (corners.min(-1) < 0) & (corners.max(-1) >= 0)
    numbers, values = np.cumsum(is_crossed).reshape(is_crossed.shape) - 1, corners[is_crossed]
    slope = values @ (shifts - 0.5) / 2
    within = 0.5 - slope * (values.mean(1) / (slope**2).sum(1))[:, None]
    quads = []
    for axis in range(3):
        step, first, second = np.eye(3, dtype=int)[[axis, (axis + 1) % 3, (axis + 2) % 3]]
        for at in np.argwhere(np.diff(field < 0, axis=axis)):
            quad = [numbers[tuple(at - back)] for back in (first + second, second, 0, first)]
            quads.append(quad if field[tuple(at + step)] >= 0 else quad[::-1])
    return Mesh(corner + (np.argwhere(is_crossed) + within) * cell, np.array(quads)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)).smoothed()


def body():
    corner, cell = np.array([-0.44, -0.04, -0.18]), 0.017
    points = corner + np.stack(np.indices((53, 104, 24)), -1) * cell
    mesh = surface_net(-0.016 * np.log(np.exp(-bone_distances(points) / 0.016).sum(0)), corner, cell)
    weights = np.exp(-bone_distances(mesh.positions).T / 0.012)
    joints = np.argsort(-weights, 1)[:, :4]
    weights = np.take_along_axis(weights, joints, 1)
    bands = sum(1 - smoothstep(0.035, 0.05, np.abs(mesh.positions[:, 1] - level)) for level in (0.1, 0.52, 1.08, 1.16, 1.53))
    painted = mesh.painted(blend((0.3, 0.32, 0.36), (0.02, 0.035, 0.045), bands))
    return replace(painted, joints=joints, weights=weights / weights.sum(1, keepdims=True))


def ball(position, radii):
    return joined([sheet(unit(face)) for face in cube_faces(np.linspace(-1, 1, 9))]).smoothed().placed(position, scale=radii)


def fixed_to(name, mesh):
    joint, count = [bone[0] for bone in bones()].index(name), len(mesh.positions)
    return replace(mesh, joints=np.tile([joint, 0, 0, 0], (count, 1)), weights=np.tile([1.0, 0, 0, 0], (count, 1)))


def armour():
    """Its plates, and its lights."""
    plates = [fixed_to("head", ball((0, 1.68, 0.015), (0.092, 0.115, 0.112))), fixed_to("chest", box((0.22, 0.26, 0.1), (0, 1.35, -0.13), bevel=0.035))]
    visor = [(0.093 * np.sin(angle), 1.69, 0.015 + 0.11 * np.cos(angle)) for angle in np.linspace(-1.5, 1.5, 14)]
    lights = [fixed_to("head", tube(visor, 0.013)), fixed_to("chest", ball((0, 1.37, 0.125), (0.035, 0.035, 0.015)))]
    plates += [fixed_to("hips", box((0.25, 0.06, 0.19), (0, 1.03, 0), bevel=0.025))]
    plates += [fixed_to("chest", box((0.17, 0.035, 0.05), (0, y, 0.075), bevel=0.014)) for y in (1.14, 1.185, 1.23)]
    for side, x in (("left", 1), ("right", -1)):
        plates += [
            fixed_to("chest", box((0.12, 0.13, 0.05), (0, 0, 0), (-8, 22 * x, 0), 0.02).placed((0.085 * x, 1.36, 0.095))),
            fixed_to(f"{side} thigh", box((0.115, 0.27, 0.06), (0, 0, 0), (5, 0, 3 * x), 0.022).placed((0.11 * x, 0.76, 0.06))),
            fixed_to(f"{side} thigh", box((0.04, 0.14, 0.12), (0, 0, 0), (0, 0, 3 * x), 0.015).placed((0.18 * x, 0.92, 0))),
            fixed_to(f"{side} shin", box((0.075, 0.27, 0.05), (0, 0, 0), (6, 0, 0), 0.018).placed((0.133 * x, 0.29, 0.035))),
            fixed_to(f"{side} foot", box((0.1, 0.035, 0.27), (0.14 * x, 0.012, 0.055), bevel=0.014)),
            fixed_to(f"{side} forearm", box((0.085, 0.17, 0.085), (0, 0, 0), (0, 0, 14.5 * x), 0.022).placed((0.328 * x, 1.03, 0))),
            fixed_to(f"{side} arm", ball((0.215 * x, 1.445, 0), (0.078, 0.07, 0.075))),
            fixed_to(f"{side} forearm", ball((0.37 * x, 0.87, 0.005), (0.04, 0.058, 0.047))),
            fixed_to(f"{side} shin", ball((0.127 * x, 0.5, 0.05), (0.047, 0.07, 0.04))),
        ]
        lights += [
            fixed_to(f"{side} thigh", tube([(0.186 * x, 0.86, 0), (0.184 * x, 0.62, 0.008)], 0.007)),
            fixed_to(f"{side} shin", tube([(0.182 * x, 0.44, 0.005), (0.176 * x, 0.18, -0.006)], 0.006)),
        ]
    return joined(plates), joined(lights)


def angles(name, phase):
    """A bone's turn about x, y and z through one stride, in degrees. A positive turn about x swings a limb backwards."""
    side = -1 if name.startswith("right") else 1
    phase = phase + (side < 0) * np.pi
    pulse = lambda middle, width: np.exp((np.cos(phase - middle) - 1) / width)
    x, y, z = {
        "hips": (9, -7 * np.sin(phase), 0),
        "chest": (6, 17 * np.sin(phase), 0),
        "head": (-10, -9 * np.sin(phase), 0),
        "arm": (8 + 48 * np.sin(phase), 0, -9 * side),
        "forearm": (-88 + 18 * np.sin(phase), 0, -10 * side),
        "thigh": (-25 - 42 * np.sin(phase), 0, -4 * side),
        "shin": (14 + 100 * pulse(-0.2, 0.75) + 22 * pulse(2.9, 0.25), 0, 0),
        "foot": (-4 + 34 * pulse(4.7, 0.4) - 18 * pulse(3.1, 0.25), 0, 0),
    }[name.split()[-1]]
    return np.broadcast_arrays(x, y, z, phase)[:3]


def quaternions(x, y, z):
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians([x, y, z]) / 2), np.sin(np.radians([x, y, z]) / 2)
    return np.stack([sx * cy * cz - cx * sy * sz, cx * sy * cz + sx * cy * sz, cx * cy * sz - sx * sy * cz, cx * cy * cz + sx * sy * sz], 1)


def runner(model):
    """A robot with the animation `run`."""
    skeleton, numbers, binds = bones(), {}, []
    for name, parent, start, *_ in skeleton:
        offset = start - (skeleton[numbers[parent]][2] if parent else 0)
        numbers[name] = model.append("nodes", {"name": name, "translation": offset.tolist()})
        (model.lists["nodes"][numbers[parent]].setdefault("children", []) if parent else model.roots).append(numbers[name])
        binds.append(np.hstack([np.eye(4)[:3].ravel(), -start, 1]))
    skin = model.append("skins", {"joints": list(numbers.values()), "inverseBindMatrices": model.accessor(binds)})
    plates, lights = armour()
    parts = (body(), Material(roughness=0.33, metallic=0.7)), (plates, Material((0.75, 0.77, 0.8), 0.25, 0.3))
    mesh = model.mesh(*parts, (lights, Material((0.8, 0.85, 1), emission=(0.6, 4, 7))))
    model.roots.append(model.append("nodes", {"mesh": mesh, "skin": skin}))

    phase = np.linspace(0, TAU, 25)
    times = model.accessor(phase / TAU * STRIDE_SECONDS)
    bounce = np.stack([0 * phase, 0.955 - 0.04 * np.cos(2 * phase + 0.5), 0 * phase], 1)
    tracks = [("hips", "translation", bounce)] + [(name, "rotation", quaternions(*angles(name, phase))) for name in numbers]
    model.append("animations", {
        "name": "run",
        "samplers": [{"input": times, "output": model.accessor(values)} for *_, values in tracks],
        "channels": [{"sampler": index, "target": {"node": numbers[name], "path": path}} for index, (name, path, _) in enumerate(tracks)],
    })
