"""Tiling textures, as glTF materials."""

import io
from dataclasses import dataclass

import numpy as np
from geometry import smoothstep, unit
from PIL import Image


@dataclass(eq=False)
class Material:
    """Images are JPEG files, but for the PNG file that colours what is cut out."""

    color: tuple = (1, 1, 1)
    roughness: float = 0.9
    metallic: float = 0.0
    emission: tuple = (0, 0, 0)
    two_sided: bool = False
    is_cut_out: bool = False
    color_image: bytes = None
    normal_image: bytes = None
    roughness_image: bytes = None
    emission_image: bytes = None


def noise(side, seed, smallest, largest, stretch=1):
    """Pink noise with a deviation of 1, between these sizes in pixels."""
    frequency = np.hypot(np.fft.fftfreq(side)[:, None] * stretch, np.fft.fftfreq(side))
    weights = np.exp(-((frequency * smallest) ** 2)) * (1 - np.exp(-((frequency * largest) ** 2))) / np.maximum(frequency, 1e-9)
    field = np.fft.ifft2(np.fft.fft2(np.random.default_rng(seed).normal(size=(side, side))) * weights).real
    return field / field.std()


def cells(side, seed, across, jitter=1.0):
    """Worley's cells: the distance to the nearest point, that to the cell's border, and a number for the cell."""
    random = np.random.default_rng(seed)
    points, numbers = 0.5 + jitter * random.uniform(-0.5, 0.5, (across, across, 2)), random.random((across, across))
    at = np.stack(np.mgrid[:side, :side], -1) * across / side
    near = [at.astype(int) + (dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
    keys = [(cell[..., 0] % across, cell[..., 1] % across) for cell in near]
    distances = np.array([np.linalg.norm(cell + points[key] - at, axis=-1) for cell, key in zip(near, keys)])
    first, second = np.sort(distances, 0)[:2]
    return first, second - first, np.choose(distances.argmin(0), [numbers[key] for key in keys])


def courses(side, seed, rows, columns, shift=0.5):
    """Bricks or tiles: the pixels to the nearest joint, and a number for each."""
    y, x = np.mgrid[:side, :side] + 0.5
    row, down = np.divmod(y * rows / side, 1)
    column, along = np.divmod(x * columns / side + shift * row, 1)
    numbers = np.random.default_rng(seed).random((rows, columns))[row.astype(int), column.astype(int) % columns]
    return np.minimum(np.minimum(down, 1 - down) / rows, np.minimum(along, 1 - along) / columns) * side, numbers


def jpeg(levels):
    file = io.BytesIO()
    Image.fromarray((np.clip(levels, 0, 1) * 255 + 0.5).astype(np.uint8)).save(file, "JPEG", quality=78, subsampling=0, optimize=True)
    return file.getvalue()


def blend(first, second, share):
    return np.array(first) + (np.array(second) - np.array(first)) * np.clip(share, 0, 1)[..., None]


def textured(color, height, roughness=0.9, **keys):
    """`color` is linear, and `height` is in pixels."""
    slopes = [(np.roll(height, -1, axis) - np.roll(height, 1, axis)) / 2 for axis in (1, 0)]
    normals = unit(np.stack([-slopes[0], slopes[1], np.ones_like(height)], -1))
    material = Material(color_image=jpeg(np.maximum(color, 0) ** (1 / 2.2)), normal_image=jpeg(0.5 + 0.5 * normals), **keys)
    if np.isscalar(roughness):
        material.roughness = roughness
    else:
        material.roughness, material.roughness_image = 1, jpeg(np.repeat(roughness[::2, ::2, None], 3, -1))
    return material


def dirt():
    lumps, grit = noise(512, 1, 10, 200), noise(512, 2, 2.5, 12)
    distance, _, number = cells(512, 3, 34)
    pebbles = np.sqrt(np.maximum(1 - (distance / (0.4 * number**4 + 1e-3)) ** 2, 0))
    soil = blend((0.13, 0.09, 0.06), (0.27, 0.21, 0.14), 0.5 + 0.2 * lumps + 0.14 * grit)
    return textured(blend(soil, (0.32, 0.3, 0.27), 2 * pebbles), 1.1 * lumps + 0.22 * grit + 4 * pebbles * number**4)


def turf():
    patches, grit = noise(256, 4, 12, 120), noise(256, 5, 2, 6)
    return textured(blend((0.05, 0.11, 0.015), (0.17, 0.25, 0.04), 0.5 + 0.15 * patches + 0.2 * grit), 0.4 * grit + patches, 1.0)


def snow():
    drifts, grains = noise(512, 6, 22, 260, 0.8), noise(512, 7, 2, 8)
    return textured(blend((0.8, 0.85, 0.92), (0.92, 0.93, 0.95), 0.5 + 0.2 * drifts), 1.3 * drifts + 0.1 * grains, 0.65)


def stone():
    veins, grit = noise(256, 8, 6, 120), noise(256, 9, 2, 8)
    cracks = np.exp(-np.abs(noise(256, 10, 14, 90)) * 14)
    color = blend((0.17, 0.16, 0.15), (0.4, 0.38, 0.34), 0.5 + 0.2 * veins + 0.12 * grit - 0.3 * cracks)
    return textured(color, 1.3 * veins + 0.25 * grit - cracks, 0.8)


def bark():
    ridges = np.abs(noise(256, 11, 9, 36, 7)) ** 0.6 + 0.15 * noise(256, 12, 2, 10)
    return textured(blend((0.02, 0.015, 0.01), (0.15, 0.11, 0.075), 0.8 * ridges), 4 * ridges)


def charcoal():
    _, border, number = cells(256, 13, 11)
    plates = smoothstep(0.0, 0.16, border + 0.02 * noise(256, 14, 3, 14))
    heat = (1 - plates) ** 2 * smoothstep(-0.4, 1.5, noise(256, 15, 30, 150))
    glow = jpeg(blend((0, 0, 0), (1, 0.33, 0.06), heat**0.8))
    return textured(blend((0.012, 0.011, 0.01), (0.09, 0.085, 0.08), plates * number**2), 3 * plates, emission=(7, 7, 7), emission_image=glow)


def planks():
    grain = noise(256, 16, 2.5, 30, 0.04)
    return textured(blend((0.1, 0.045, 0.018), (0.3, 0.15, 0.06), 0.5 + 0.2 * grain), 0.25 * grain, 0.35)


def paving(is_wet):
    joint, number = courses(512, 17, 8, 5)
    grit, stains = noise(512, 18, 2.5, 14), noise(512, 19, 50, 400)
    top = smoothstep(0.5, 5, joint + 0.5 * grit)
    color = blend((0.11, 0.11, 0.115), (0.25, 0.235, 0.22), 0.15 + 0.7 * number + 0.08 * grit + 0.1 * stains) * (0.3 + 0.7 * top[..., None])
    height = 2 * top + 0.1 * grit + 0.5 * noise(512, 20, 20, 80)
    if not is_wet:
        return textured(color, height, 0.3 + 0.12 * number + 0.5 * (1 - top) + 0.04 * stains)
    dry = smoothstep(-0.25, 0.35, stains + 0.5 * top - 0.4)
    return textured(color * (0.35 + 0.25 * dry[..., None]), height * dry * 0.7, 0.04 + dry * (0.2 + 0.1 * number))


def bricks():
    joint, number = courses(256, 21, 16, 6)
    grit = noise(256, 22, 2, 10)
    face = smoothstep(0.6, 1.8, joint)
    color = blend((0.2, 0.19, 0.17), blend((0.13, 0.045, 0.03), (0.32, 0.13, 0.07), number + 0.1 * grit), face)
    return textured(color, 1.3 * face + 0.15 * grit, 0.6)


def windows():
    """A tower's wall at night, with 32 floors."""
    joint, number = courses(256, 23, 32, 32, 0)
    is_lit = (joint > 1.9) * (number + 0.12 * noise(256, 24, 30, 120, 3) > 0.66)
    light = blend((1, 0.72, 0.4), (0.75, 0.88, 1), (number * 37 % 1) ** 4) * (is_lit * (0.45 + 0.55 * (number * 91 % 1)))[..., None]
    return Material((0.05, 0.06, 0.08), 0.4, emission=(1.6, 1.6, 1.6), emission_image=jpeg(light))


def lit_room(light):
    """A window with a lamp behind it, between folded curtains."""
    y, x = np.mgrid[:64, :64] / 63
    lamp = 0.16 + 0.84 * np.exp(-((x - 0.42) ** 2 + (y - 0.35) ** 2) / 0.07)
    curtain = smoothstep(0, 0.03, np.abs(x - 0.5) - 0.12 - 0.26 * smoothstep(0, 0.8, y))
    folds = (0.3 + 0.13 * np.sin(55 * np.abs(x - 0.5) - 6 * y)) * (0.4 + lamp)
    glow = blend(lamp[..., None] * (1, 1, 1), folds[..., None] * (1, 0.7, 0.5), curtain)
    return Material((0.01, 0.012, 0.016), 0.08, emission=light, emission_image=jpeg(glow ** (1 / 2.2)))
