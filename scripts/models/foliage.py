"""Cut-out textures of boughs and flowers, and the cards that carry them."""

import io

import numpy as np
from geometry import TAU, UP, Mesh, unit
from PIL import Image, ImageDraw
from textures import Material, blend

# Textures are drawn this much larger, and scaled down.
SUPERSAMPLING = 3


class Canvas:
    """Places run from 0 to 1, with y downwards. Colours are linear."""

    def __init__(self, side, background):
        self.scale = side * SUPERSAMPLING
        # Filtering mixes in the colour of what is cut away.
        self.image = Image.new("RGBA", (self.scale, self.scale), self.levels(background, 0))
        self.draw = ImageDraw.Draw(self.image)

    @staticmethod
    def levels(color, alpha=255):
        return (*(np.clip(color, 0, 1) ** (1 / 2.2) * 255).astype(int).tolist(), alpha)

    def line(self, start, end, width, color):
        self.draw.line([*start * self.scale, *end * self.scale], self.levels(color), max(1, round(width * self.scale)))

    def disc(self, center, radius, color):
        self.draw.ellipse([*(center - radius) * self.scale, *(center + radius) * self.scale], self.levels(color))

    def material(self):
        small = Image.merge("RGBA", [band.reduce(SUPERSAMPLING) for band in self.image.split()])
        file = io.BytesIO()
        small.save(file, "PNG", optimize=True)
        return Material(roughness=0.9, two_sided=True, color_image=file.getvalue(), is_cut_out=True)


def direction(angle):
    """An angle of 0 is up the texture."""
    return np.array([np.sin(angle), -np.cos(angle)])


def bough(side, has_snow):
    """A fir's bough, which grows from the middle of the lower edge."""
    random, dark, light = np.random.default_rng(1), (0.012, 0.035, 0.015), (0.06, 0.13, 0.04)
    canvas, twigs = Canvas(side, (0.3, 0.34, 0.36) if has_snow else dark), [(np.array([0.5, 1]), 0, 0.94)]
    for along in np.linspace(0.08, 0.88, 13):
        for sign in (-1, 1):
            length = (0.06 + 0.5 * np.sin(np.pi * along**0.75) * (1 - 0.3 * along)) * random.uniform(0.7, 1)
            twigs.append((np.array([0.5, 1 - along]), sign * random.uniform(0.7, 1), length))
    for start, angle, length in twigs:
        for along in np.arange(0, length, 0.004):
            at, color = start + along * direction(angle), blend(dark, light, random.random() * (0.3 + along / length))
            canvas.line(at, at + 0.042 * direction(angle + random.uniform(-1, 1)), 0.007, color)
    for start, angle, length in twigs if has_snow else []:
        for along in np.arange(0, length * random.uniform(0.5, 0.9), 0.012):
            canvas.disc(start + along * direction(angle) + random.normal(0, 0.005, 2), random.uniform(0.014, 0.03), np.array([0.85, 0.88, 0.93]))
    return canvas.material()


def cherry_flowers():
    """Clusters of five-petalled flowers on twigs."""
    random, canvas = np.random.default_rng(2), Canvas(256, (0.95, 0.62, 0.7))
    root, flowers = np.array([0.5, 1]), []
    for angle, length in ((-0.5, 0.72), (0, 0.88), (0.48, 0.74)):
        canvas.line(root, root + length * direction(angle), 0.012, np.array([0.06, 0.035, 0.025]))
        flowers += [root + along * length * direction(angle) + random.normal(0, 0.045, 2) for along in random.uniform(0.3, 1, 26)]
    for center in np.clip(flowers, 0.06, 0.94):
        color, turn = blend((0.95, 0.45, 0.58), (1, 0.86, 0.89), random.random()), random.uniform(0, TAU)
        for petal in range(5):
            canvas.disc(center + 0.026 * direction(turn + petal * TAU / 5), 0.02, color)
        canvas.disc(center, 0.011, np.array([0.75, 0.15, 0.25]))
    return canvas.material()


def cards(spines, half_widths, normals, colors):
    """A strip for each row of `spines`, whose points the texture's middle follows from the bottom up."""
    count, points, _ = spines.shape
    corners = spines[:, :, None] + half_widths[:, None, None] * np.array([-1, 1])[:, None]
    quad = np.array([0, 1, 3, 0, 3, 2])
    triangles = (2 * points * np.arange(count))[:, None, None] + 2 * np.arange(points - 1)[:, None] + quad
    uvs = np.stack(np.meshgrid([0.0, 1], np.linspace(1, 0, points)), -1)
    spread = lambda values: np.broadcast_to(values, corners.shape[:3] + values.shape[-1:]).reshape(-1, values.shape[-1])
    return Mesh(spread(corners), triangles.reshape(-1, 3), spread(normals[:, None, None]), spread(uvs), spread(colors[..., None, :]))


def fir_boughs(seed, count):
    """Those of a tree that is 1 high. They droop, and are darker near the trunk."""
    random = np.random.default_rng(seed)
    level, angle = np.linspace(0.14, 1, count)[:, None], (np.arange(count) * 2.4)[:, None]
    out = np.hstack([np.sin(angle), 0 * angle, np.cos(angle)])
    reach = (0.3 * (1 - level) + 0.03) * random.uniform(0.7, 1.1, level.shape)
    along = np.array([0, 0.55, 1])[:, None]
    droop = random.uniform(0.7, 1.2, (count, 1, 1)) * (0.95 * along - 0.3 * along**2)
    spines = (UP * level)[:, None] + reach[:, None] * (out[:, None] * along - UP * droop)
    aside = unit(np.cross(out, UP) + UP * random.normal(0, 0.35, level.shape))
    return cards(spines, aside * reach * 0.5, unit(UP + 0.7 * out), np.broadcast_to(np.minimum(0.45 + along, 1), spines.shape))


def sprays(seed, count):
    """Cards that stick out all ways from a ball with a radius of about 1."""
    random = np.random.default_rng(seed)
    ways = unit(random.normal(size=(count, 3)))
    aside = unit(np.cross(ways, random.normal(size=(count, 3))))
    spines = ways[:, None] * np.array([-0.1, 1.2])[:, None]
    return cards(spines, 0.65 * aside, unit(np.cross(aside, ways)), np.ones_like(spines))
