"""A tiled tank, and a basin under a tap. Their scenes have colliders of the same sizes."""

from dataclasses import replace

import numpy as np
import textures
from geometry import TAU, box, joined, lathe, rock, smoothstep, tube
from textures import Material, blend, courses, noise, textured

BRASS = Material((0.6, 0.33, 0.11), 0.3, 1.0)
STEEL = Material((0.6, 0.62, 0.65), 0.3, 1.0)


def tiles(dark, light):
    """8 by 8 glazed tiles."""
    joint, number = courses(256, 31, 8, 8, 0)
    face = smoothstep(0.6, 2.2, joint)
    glaze = blend(dark, light, number**0.6 + 0.05 * noise(256, 32, 6, 40))
    return textured(blend((0.09, 0.09, 0.08), glaze, face), 1.1 * face + 0.12 * noise(256, 33, 16, 50), 0.75 - 0.55 * face)


def sandstone():
    layers, grit = noise(384, 34, 8, 160, 0.25), noise(384, 35, 2, 7)
    return textured(blend((0.22, 0.13, 0.07), (0.45, 0.33, 0.2), 0.55 + 0.15 * layers + 0.08 * grit), 0.3 * layers + 0.12 * grit, 0.7)


def turned(profile, sides, repeats):
    """A lathe whose texture keeps its size along the profile."""
    mesh = lathe(profile, sides)
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(profile, axis=0), axis=1))])
    girth = TAU * max(radius for radius, _ in profile)
    return replace(mesh, uvs=np.stack([mesh.uvs[:, 0], np.repeat(along, sides + 1) / girth], 1) * repeats)


def ball(radius, height):
    return [(radius * np.sin(angle), height - radius * np.cos(angle)) for angle in np.linspace(0, np.pi, 21)]


def pier(count, x, z, turn):
    """Blocks that are 0.17 square and 0.1 high, under a slab."""
    blocks = [box((0.17, 0.099, 0.17), (0, 0.05 + 0.1 * course, 0), bevel=0.005, texture=0.5) for course in range(count)]
    return joined(blocks + [box((0.19, 0.025, 0.19), (0, 0.0125 + 0.1 * count, 0), bevel=0.005, texture=0.5)]).placed((x, 0, z), (0, turn, 0))


def tank(model):
    """It is 2.4 by 1.2 inside, with its floor at 0 and an open front for glass. Two piers stand in it."""
    model.add(box((2.4, 0.04, 1.2), (0, -0.02, 0), bevel=0.002, texture=0.6), tiles((0.06, 0.17, 0.2), (0.27, 0.37, 0.36)))
    walls = [box((2.64, 0.99, 0.12), (0, 0.455, -0.66), texture=0.45)]
    walls += [box((0.12, 0.99, 1.2), (x, 0.455, 0), texture=0.45) for x in (-1.26, 1.26)]
    model.add(joined(walls), tiles((0.02, 0.018, 0.017), (0.075, 0.062, 0.052)))
    stones = [box((0.445, 0.06, 0.2), (x, 0.98, -0.68), texture=0.6) for x in np.linspace(-1.125, 1.125, 6)]
    stones += [box((0.2, 0.06, 0.395), (x, 0.98, z), texture=0.6) for x in (-1.28, 1.28) for z in (-0.38, 0.02, 0.42)]
    stones += [box((2.9, 0.1, 1.6), (0, -0.06, -0.03), bevel=0.015, texture=0.6)]
    stones += [pier(4, 0.05, -0.2, 12), pier(3, 0.4, 0.22, -8)]
    model.add(joined(stones), sandstone())
    frame = [box((2.44, 0.03, 0.025), (0, 0, 0.612), bevel=0.004)] + [box((0.03, 0.95, 0.025), (x, 0.475, 0.612), bevel=0.004) for x in (-1.21, 1.21)]
    model.add(joined(frame), STEEL)


def tap():
    """Its mouth is at (0, 0.46, 0) and faces down, and its wall is at z = -0.42."""
    bend = [(0, 0.5 + 0.1 * np.sin(angle), 0.1 * np.cos(angle) - 0.1) for angle in np.linspace(0, TAU / 4, 10)]
    pipe = tube([(0, 0.47, 0), *bend, (0, 0.6, -0.2), (0, 0.6, -0.43)], 0.037, 24)
    mouth = lathe([(0.03, 0.47), (0.036, 0.455), (0.044, 0.455), (0.047, 0.462), (0.047, 0.48), (0.042, 0.488), (0.037, 0.492)], 28)
    flange = lathe([(0.085, 0), (0.085, 0.008), (0.07, 0.016), (0.055, 0.02), (0.05, 0.04), (0.037, 0.046)], 28).placed((0, 0.6, -0.42), (90, 0, 0))
    valve = [lathe(ball(0.056, 0), 24), lathe([(0.03, 0.04), (0.03, 0.066), (0.022, 0.074), (0.01, 0.078), (0.01, 0.11), (0.018, 0.12), (0, 0.132)], 16)]
    spoke = lathe([(0.007, 0), (0.006, 0.045), (0.012, 0.054), (0.012, 0.064), (0, 0.072)], 10)
    valve += [spoke.placed((0, 0.116, 0), (90, angle, 0)) for angle in (30, 120, 210, 300)]
    return joined([pipe, mouth, flange, joined(valve).placed((0, 0.6, -0.24))])


def basin(model):
    """A bowl of 0.34 in radius around (0, 0.17, 0) with its floor at 0, a ball of 0.07 at (0, 0.23, 0), and a tap on a wall. The ground is at -0.16."""
    outside = [(0.27, -0.16), (0.27, -0.13), (0.24, -0.11), (0.3, -0.07), (0.37, 0), (0.39, 0.08), (0.39, 0.11), (0.41, 0.125)]
    rim = [(0.415, 0.14), (0.405, 0.155), (0.39, 0.158), (0.36, 0.158), (0.345, 0.153), (0.338, 0.14)]
    model.add(turned(outside + rim, 64, 5), sandstone())
    glaze = tiles((0.02, 0.2, 0.3), (0.16, 0.42, 0.45))
    model.add(turned([(np.sqrt(0.34**2 - (0.17 - y) ** 2), y) for y in np.linspace(0.142, 0, 7)], 64, 8), glaze)
    model.add(lathe([(0.34, 0), (0, 0)], 32).box_mapped(0.265), glaze)
    stem = lathe([(0.06, 0), (0.055, 0.015), (0.028, 0.03), (0.02, 0.06), (0.02, 0.14), (0.032, 0.16), (0.03, 0.17)], 24)
    model.add(joined([tap(), stem, lathe(ball(0.07, 0.23), 32)]), BRASS)
    model.add(box((7, 2.6, 0.2), (0, 1.1, -0.52), texture=1.0), replace(textures.bricks(), color=(0.45, 0.5, 0.55)))
    random, pebble = np.random.default_rng(2), model.mesh((rock(3, 5).box_mapped(3), textures.stone()))
    for angle, reach in zip(random.uniform(0, TAU, 46), random.uniform(0.42, 0.8, 46)):
        size = random.uniform(0.02, 0.05)
        model.place(pebble, (reach * np.cos(angle), 0.4 * size - 0.16, max(reach * np.sin(angle), -0.38)), random.uniform(0, 360, 3), size)
