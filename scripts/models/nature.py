"""Ground, trees and fires."""

import foliage
import numpy as np
import textures
from geometry import TAU, UP, blades, box, joined, lathe, pane, rock, smoothstep, terrain, tube, unit, waves
from textures import Material, blend

FOLIAGE = Material(roughness=0.8, two_sided=True)


def hills(flat_within, height, size, seed):
    """Heights that are about 0 near the origin."""

    def at(places):
        rise = smoothstep(flat_within, 6 * flat_within, np.linalg.norm(places, axis=-1))
        return rise * height * (0.6 + waves(places / size, seed))

    return at


def scattered(random, count, nearest, farthest, angles=(0, 360)):
    """Places (x, z) on a ring. An angle of 0 is towards -z."""
    radii, turns = nearest * (farthest / nearest) ** random.random(count), np.radians(random.uniform(*angles, count))
    return np.stack([radii * np.sin(turns), -radii * np.cos(turns)], 1)


def scatter(model, meshes, places, height, sizes, random, tilt=0):
    for x, z in places:
        turn = (random.uniform(-tilt, tilt), random.uniform(0, 360), random.uniform(-tilt, tilt))
        size = sizes[0] * (sizes[1] / sizes[0]) ** random.random() ** 2
        model.place(random.choice(meshes).item(), (x, height(np.array([x, z])), z), turn, size)


def rocks(model, material, detail=8):
    return [model.mesh((rock(seed, detail).placed(scale=(1, 0.65, 0.85)), material)) for seed in range(3)]


def tuft(seed, count, radius, colors):
    """Grass that is about 1 high."""
    random = np.random.default_rng(seed)
    bases = random.normal(0, radius, (count, 3)) * (1, 0, 1)
    tips = bases + (random.normal(0, 0.3, (count, 3)) + UP) * random.uniform(0.5, 1, (count, 1))
    return blades(bases, tips, unit(random.normal(size=(count, 3)) * (1, 0, 1)) * 0.03, blend(*colors, random.random(count)))


def fir(model, boughs, needles):
    """A tree that is 1 high."""
    trunk = lathe([(0.018, -0.05), (0.012, 0.15), (0.001, 1.02)], 5).painted((0.05, 0.03, 0.02))
    return model.mesh((foliage.fir_boughs(boughs, boughs), needles), (trunk, Material()))


def forest(model, height, random, near, far, has_snow=False):
    """Detailed trees at the places `near`, and plain ones at those that are `far`."""
    needles = foliage.bough(256, has_snow)
    scatter(model, [fir(model, 130, needles)], near, height, (5, 9), random, 2)
    scatter(model, [fir(model, 60, needles)], far, height, (6, 11), random, 2)


def distant_fir(model):
    """Tiers of ragged cones, for a tree that is 1 high and a few pixels wide."""
    tiers = [point for level in np.linspace(0.08, 0.86, 7) for point in ((0.25 * (1 - level), level), (0.09 * (0.87 - level), level + 0.14))]
    mesh = lathe([(0.02, -0.1), *tiers], 6)
    mesh.positions[:, [0, 2]] *= 1 + 0.3 * waves(mesh.positions * 9, 1)[:, None]
    return model.mesh((mesh.painted((0.02, 0.05, 0.022)), Material()))


def log(start, end, radius, seed):
    shares = np.array([0, 0, *np.linspace(0.01, 0.99, 9), 1, 1])[:, None] + np.linspace(0, 1e-3, 13)[:, None]
    mesh = tube(np.array(start) + shares * np.subtract(end, start), radius * np.array([0, 0.9, *np.ones(9), 0.9, 0]), 12, (1, 2))
    mesh.positions += mesh.normals * radius * 0.12 * waves(mesh.positions / radius / 4, seed)[:, None]
    return mesh.smoothed()


def firepit(model):
    """A ring of stones, 1.6 across, around burning logs."""
    random, burnt = np.random.default_rng(1), textures.charcoal()
    stones = rocks(model, textures.stone(), 10)
    for index, angle in enumerate(np.linspace(0, TAU, 16)[:-1]):
        place = (0.7 * np.sin(angle), 0.05, 0.7 * np.cos(angle))
        model.place(stones[index % 3], place, random.uniform(-20, 20, 3) + (0, np.degrees(angle), 0), random.uniform(0.18, 0.25))
    logs = []
    for seed, angle in enumerate(np.linspace(0.5, 0.5 + TAU, 8)[:-1]):
        out = np.array([np.sin(angle), 0, np.cos(angle)])
        logs.append(log(out * 0.48 + UP * 0.03, np.cross(out, UP) * 0.07 + UP * random.uniform(0.3, 0.48), random.uniform(0.04, 0.06), seed))
    model.add(joined(logs), burnt)
    coal = model.mesh((rock(5, 3).box_mapped(7), burnt))
    scatter(model, [coal], scattered(random, 150, 0.1, 0.5), lambda _: 0.015, (0.025, 0.06), random, 90)


def clearing(model):
    """Bare ground in a forest, with a log to sit on."""
    random, height = np.random.default_rng(2), hills(6, 2, 30, 1)
    scorched = lambda points: blend((0.3, 0.3, 0.3), (1, 1, 1), np.linalg.norm(points, axis=1) - 0.4 + 0.3 * waves(points, 2))
    model.add(terrain(90, height, 2.2).painted(scorched), textures.dirt())
    model.add(joined([log((-2.5, 0.17, -0.3), (-1.2, 0.17, -1.7), 0.19, 1), log((1.4, 0.15, -1.8), (2.6, 0.15, -0.5), 0.17, 2)]), textures.bark())
    scatter(model, rocks(model, textures.stone(), 5), scattered(random, 90, 1, 8), height, (0.015, 0.2), random, 30)
    grass = model.mesh((tuft(1, 26, 0.25, ((0.06, 0.1, 0.02), (0.3, 0.27, 0.08))), FOLIAGE))
    scatter(model, [grass], scattered(random, 330, 1.5, 9, (-115, 115)), height, (0.12, 0.35), random)
    forest(model, height, random, scattered(random, 9, 7, 13, (-70, 70)), scattered(random, 70, 16, 60, (-80, 80)))


def desert(model):
    """A stony plain between hills."""
    random, height = np.random.default_rng(3), hills(45, 14, 110, 5)
    ground = terrain(500, height, 7, 70, 120).painted(lambda points: blend((0.7, 0.62, 0.55), (1, 0.95, 0.85), 0.5 + waves(points / 9, 3)))
    model.add(ground, textures.dirt())
    scatter(model, rocks(model, textures.stone(), 6), scattered(random, 240, 4, 90), height, (0.05, 0.9), random, 30)
    grass = model.mesh((tuft(2, 30, 0.2, ((0.2, 0.16, 0.06), (0.45, 0.36, 0.15))), FOLIAGE))
    scatter(model, [grass], scattered(random, 260, 5, 50), height, (0.25, 0.7), random)


def winter(model):
    """A log cabin among pines, in snow. Its door is at (2.2, 0, -3)."""
    random, snow, distant = np.random.default_rng(4), textures.snow(), hills(7, 2.5, 30, 2)
    height = lambda places: distant(places) + 0.07 * waves(places / 3.5, 7)
    model.add(terrain(90, height, 6, 56, 80), snow)
    near = np.vstack([[(-4.4, -1.5), (-2.4, -7), (-7.5, -5), (7.6, -4.5), (5.6, -11), (0.2, -12)], scattered(random, 5, 12, 17, (-60, 60))])
    forest(model, height, random, near, scattered(random, 70, 18, 60, (-70, 70)), has_snow=True)
    walls = []
    for course, level in enumerate(np.arange(0.1, 3.4, 0.22)):
        half = 2.1 * min(1, (3.5 - level) / 1.45)
        walls += [log((-half, level, z), (half, level, z), 0.125, course) for z in (0, -3.6)]
        walls += [log((x, level + 0.11, 0.3), (x, level + 0.11, -3.9), 0.125, course) for x in (-1.8, 1.8) if level < 2.1]
    roof = lambda rise, thickness, bevel: joined(
        [box((3.2, thickness, 4.7), (side * 1.2, 2.72 + rise, -1.7), (0, 0, -side * 36), bevel, 5) for side in (-1, 1)]
    )
    frames = [box((0.8, 1.75, 0.08), (-0.75, 0.9, 0.13)), roof(0, 0.09, 0.01)]
    frames += [box((0.06, 0.9, 0.06), (0.8 + x, 1.3, 0.17)) for x in (-0.45, 0, 0.45)]
    frames += [box((0.96, 0.06, 0.06), (0.8, 1.3 + y, 0.17)) for y in (-0.42, 0, 0.42)]
    drifts = [roof(0.2, 0.26, 0.11), box((1.05, 0.09, 0.2), (0.8, 0.87, 0.2), bevel=0.04), box((0.62, 0.14, 0.62), (1, 4.15, -2), bevel=0.06)]
    icicles = [
        lathe([(0, -random.uniform(0.1, 0.6) ** 1.5), (0.02, 0)], 5).placed((x, 3.55 - 0.727 * abs(x), 0.62))
        for x in random.uniform(-2.4, 2.4, 60)
    ]
    for index in range(12):
        row, column = divmod(index, 4)
        x, y = 2.2 + 0.21 * column + 0.1 * (row % 2), 0.1 + 0.18 * row
        walls.append(log((x, y, 0.1), (x, y, -0.7), 0.1, index))
    drifts.append(box((1, 0.14, 0.85), (2.55, 0.6, -0.3), bevel=0.065))
    cabin = model.mesh(
        (joined(walls), textures.bark()),
        (joined(frames), textures.planks()),
        (joined(drifts), snow),
        (joined(icicles), Material((0.7, 0.82, 0.95), 0.15)),
        (box((0.55, 1.6, 0.55), (1, 3.3, -2), bevel=0.03), textures.stone()),
        (pane((0.9, 0.84), (0.8, 1.3, 0.15)), textures.lit_room((3.2, 1.4, 0.36))),
    )
    model.place(cabin, (2.9, 0, -2.8), (0, -22, 0))


def cherry_tree(model, random):
    limbs, tips = [], []

    def grow(start, way, length, radius, depth):
        path = [start]
        for _ in range(4):
            way = unit(way + random.normal(0, 0.17 if depth else 0.07, 3) + UP * 0.02)
            path.append(path[-1] + way * length / 4)
        limbs.append(tube(path, np.linspace(radius * (1.25 if depth == 0 else 1), 0.68 * radius, 5), max(3, 10 - 2 * depth), (1, 1.5)))
        tips.extend(path[2::2] if depth >= 3 else [])
        turn = random.uniform(0, TAU)
        for child in range(0 if depth == 4 else 4 if depth == 0 else 3):
            angle = turn + child * (TAU / 4 if depth == 0 else TAU / 3)
            aside = unit(np.cross(way, (0.3, 0.1, 1)))
            spread = aside * np.cos(angle) + np.cross(way, aside) * np.sin(angle)
            grow(path[-1], unit(way * (1, 0.7, 1) + 0.9 * spread), length * random.uniform(0.66, 0.88), 0.6 * radius, depth + 1)

    grow(np.array([0, -0.1, 0]), UP, 1.7, 0.24, 0)
    model.add(joined(limbs), textures.bark())
    blossom = model.mesh((foliage.sprays(1, 9), foliage.cherry_flowers()))
    for tip in tips:
        model.place(blossom, tip, random.uniform(0, 360, 3), random.uniform(0.28, 0.42))


def meadow(model):
    """A cherry tree in blossom, on grass."""
    random, height = np.random.default_rng(11), hills(22, 4, 90, 8)
    model.add(terrain(300, height, 3, 56, 80).painted(lambda points: blend((0.75, 0.85, 0.7), (1, 1, 0.9), 0.5 + waves(points / 6, 1))), textures.turf())
    cherry_tree(model, random)
    grass = model.mesh((tuft(3, 70, 1.1, ((0.04, 0.11, 0.012), (0.24, 0.32, 0.06))), FOLIAGE))
    places = scattered(random, 640, 3, 24, (-38, 42)) + (0.5, 11)
    scatter(model, [grass], places, height, (0.2, 0.34), random)
    scatter(model, rocks(model, textures.stone()), scattered(random, 9, 1.2, 6), height, (0.15, 0.6), random, 20)
    scatter(model, [distant_fir(model)], scattered(random, 90, 90, 190, (-42, 42)), height, (8, 15), random)


def shore(model):
    """The far shore of a lake, towards -z: low hills with trees."""
    random = np.random.default_rng(6)
    height = lambda places: smoothstep(90, 330, np.linalg.norm(places, axis=-1)) * (13 + 11 * waves(places / 170, 4)) - 0.6
    model.add(terrain(700, height, 1, 90, 160).painted((0.03, 0.045, 0.025)), Material())
    scatter(model, [distant_fir(model)], scattered(random, 300, 112, 190, (-55, 55)), height, (4, 10), random)
