"""Paving, a street, a skyline and a ruin."""

import nature
import numpy as np
import textures
from geometry import TAU, box, joined, lathe, pane, terrain, tube
from textures import Material

IRON = Material((0.03, 0.035, 0.04), 0.3, 0.8)


def paved(is_wet):
    return terrain(150, lambda places: 0 * places[..., 0], 3.2, 8, 12), textures.paving(is_wet)


def paving(model):
    """Level flagstones."""
    model.add(*paved(is_wet=False))


def lamp_post(model):
    """Its light is 2.9 above its foot."""
    post = [(0.13, 0), (0.13, 0.08), (0.09, 0.12), (0.08, 0.55), (0.1, 0.6), (0.05, 0.68), (0.035, 2.55), (0.06, 2.6), (0.03, 2.66), (0.1, 2.72), (0, 2.73)]
    hood = [(0, 3.08), (0.27, 3.08), (0.26, 3.11), (0.08, 3.26), (0.025, 3.3), (0.035, 3.35), (0, 3.42)]
    glass = lathe([(0.09, 2.72), (0.15, 2.9), (0.18, 3.08)], 12)
    return model.mesh((joined([lathe(post, 12), lathe(hood, 12)]), IRON), (glass, Material((0, 0, 0), emission=(14, 8.5, 3.6))))


def bench(model):
    slats = [box((1.8, 0.035, 0.095), (0, 0.45, z)) for z in np.linspace(-0.17, 0.18, 4)]
    slats += [box((1.8, 0.095, 0.03), (0, y, -0.24 - 0.2 * (y - 0.55)), (-11, 0, 0)) for y in (0.58, 0.7, 0.82)]
    frames = []
    for x in (-0.75, 0.75):
        frames.append(tube([(x, 0, -0.32), (x, 0.25, -0.24), (x, 0.45, -0.25), (x, 0.88, -0.34)], 0.022))
        frames.append(tube([(x, 0, 0.24), (x, 0.3, 0.2), (x, 0.58, 0.23), (x, 0.66, 0.15), (x, 0.66, -0.28)], 0.022))
        frames.append(tube([(x, 0.41, -0.25), (x, 0.41, 0.21)], 0.02))
    return model.mesh((joined(slats), textures.planks()), (joined(frames), IRON))


def house(model, seed, brick, stone):
    """A front that is 6 wide and faces +z."""
    random, trim, panes = np.random.default_rng(seed), [box((6, 0.6, 0.2), (0, 0.3, 0))], [[], [], []]
    for y in (1.9, 4.9, 7.7):
        trim.append(box((6, 0.16, 0.24), (0, y + 1.45, 0)))
        for x in (-1.9, 0, 1.9):
            trim += [box((1.25, 0.1, 0.3), (x, y - 0.85, 0)), box((1.25, 0.16, 0.16), (x, y + 0.88, 0)), box((1, 0.05, 0.1), (x, y + 0.25, 0))]
            trim += [box((0.06, 1.7, 0.12), (x + side, y, 0)) for side in (-0.52, 0, 0.52)]
            panes[random.choice(3, p=(0.55, 0.3, 0.15))].append(pane((1, 1.6), (x, y, 0.03)))
    glass = [textures.lit_room(light) for light in ((0, 0, 0), (2.6, 1.2, 0.35), (0.3, 0.9, 1.5))]
    lit = [(joined(group), material) for group, material in zip(panes, glass) if group]
    return model.mesh((box((6, 9.4, 5), (0, 4.7, -2.5), texture=1.4), brick), (joined(trim), stone), *lit)


def street(model):
    """Wet paving with a bench, lamps every 8 along -z from (1.3, 0, -0.4), and houses on both sides."""
    model.add(*paved(is_wet=True))
    model.place(bench(model), (-0.3, 0, -0.2), (0, 14, 0))
    post, materials = lamp_post(model), (textures.bricks(), textures.stone())
    for step in range(5):
        model.place(post, (1.3, 0, -0.4 - 8 * step))
    houses = [house(model, seed, *materials) for seed in (3, 4)]
    for step in range(7):
        model.place(houses[step % 2], (-4.2, 0, -1 - 6 * step), (0, 90, 0), (1, 1 + 0.08 * (step % 3), 1))
        model.place(houses[1 - step % 2], (8, 0, -4 - 6 * step), (0, -90, 0), (1, 1 + 0.1 * (step % 2), 1))


def skyline(model):
    """Towers with lit windows along the x axis, about 400 wide and up to 45 high."""
    random, towers = np.random.default_rng(5), []
    for x in random.uniform(-200, 200, 110):
        height = random.uniform(5, 12) + 34 * random.random() ** 3 * np.exp(-((x / 120) ** 2))
        towers.append(box((random.uniform(5, 11), height, 8), (x, height / 2, random.uniform(-45, 0)), bevel=0.01, texture=26))
    model.add(joined(towers), textures.windows())
    model.add(box((600, 1.2, 70), (0, 0, -26)), Material((0.02, 0.02, 0.025)))


def gate(model):
    """An upright ring of stones, 2.1 in radius around (0, 2.4, 0), among broken columns."""
    random, stone = np.random.default_rng(7), textures.stone()
    blocks = []
    for index, angle in enumerate(np.linspace(0, TAU, 25)[:-1]):
        depth, place = 0.5 + 0.14 * (index % 3 == 0), np.array([np.sin(angle), np.cos(angle), 0])
        blocks.append(box((0.57, depth, depth + 0.1), place * (1.95 + depth / 2) + (0, 2.4, 0), (0, 0, -np.degrees(angle)), 0.04, 1.2))
    blocks += [box((5.4 - 1.2 * step, 0.16, 3 - 0.8 * step), (0, 0.08 + 0.16 * step, 0), bevel=0.03, texture=1.5) for step in range(2)]
    for side in (-1, 1):
        for x, z, drums in ((4.3, 0.6, 2 + side), (4.6, -3, 7), (5, -7, 6 - side), (5.4, -11, 7)):
            blocks.append(box((1.1, 0.3, 1.1), (side * x, 0.15, z), bevel=0.03))
            for drum in range(drums):
                shape = lathe([(0.36, 0), (0.4, 0.03), (0.4, 0.06), (0.39, 0.64), (0.39, 0.67), (0.35, 0.7), (0, 0.7)], 14)
                shape.uvs = shape.positions[:, [1]] * (0, 1) + shape.uvs * (2, 0)
                blocks.append(shape.placed((side * x + random.normal(0, 0.015), 0.3 + 0.7 * drum, z), (0, random.uniform(0, 360), 0)))
    model.add(joined(blocks), stone)
    nature.scatter(model, nature.rocks(model, stone, 5), nature.scattered(random, 50, 3.2, 9), lambda _: 0.02, (0.04, 0.35), random, 40)
