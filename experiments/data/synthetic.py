"""Generated faces: a surface and an albedo for each person, lit from many angles, with shadows and noise."""

import numpy as np

from whitening.arguments import Size, check_count, check_number, parse_size
from whitening.filters import blur, resize

from .databases import lighting_subsets
from .faces import Faces
from .limits import check_pixel_count

CAVEAT = "Generated data: these faces are generated, not photographed, and say little about real ones."

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_SHADOW_STEPS = np.geomspace(0.06, 1.2, 10)


def _person(rng: np.random.Generator, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Height and albedo over x (right) and y (down), which run from -1 to 1."""

    def about(value: float, spread: float = 0.12) -> float:
        return value * (1 + spread * rng.standard_normal())

    def pair(across: float, down: float, width: float, height: float, tilt: float = 0) -> np.ndarray:
        """A smooth blob and its mirror image."""
        dx = np.abs(x) - across
        return np.exp(-((dx / width) ** 2) - ((y - down - tilt * dx) / height) ** 2)

    def texture(grain: float) -> np.ndarray:
        field = blur(rng.standard_normal((32, 32)), grain)
        return resize(field / field.std(), (len(x), x.shape[1]))

    eyes, eye_level, nose, mouth = about(0.45, 0.06), about(-0.45, 0.06), about(0.2, 0.15), about(0.62, 0.05)
    brows, lips = eye_level - about(0.25), about(0.36)
    height = about(1.0, 0.06) * np.sqrt(np.maximum(1 - (x / about(1.35, 0.03)) ** 2 - (y / 2.1) ** 2, 0.02))
    height += about(0.24) * pair(0, nose - 0.08, about(0.16), about(0.17)) + about(0.15) * pair(0, -0.2, 0.11, 0.3)
    height += about(0.05) * pair(eyes, brows, 0.3, 0.1) - about(0.12) * pair(eyes, eye_level, 0.25, 0.15)
    height += about(0.06, 0.3) * pair(about(0.52), 0.1, 0.25, 0.25) + about(0.06) * pair(0, mouth, lips, 0.14)
    height += 0.006 * texture(1.8)

    albedo = about(0.72, 0.08) * (1 + 0.05 * texture(0.7))
    albedo *= 1 - min(about(0.55, 0.25), 0.9) * pair(eyes, brows, about(0.26), about(0.06), rng.normal(0.1, 0.1))
    albedo *= 1 + 0.25 * pair(eyes, eye_level, 0.2, 0.05)
    albedo *= 1 - 0.85 * pair(eyes, eye_level, about(0.1), about(0.07))
    albedo *= 1 - 0.6 * pair(about(0.13), nose + 0.06, 0.07, 0.045)
    albedo *= (1 - about(0.22) * pair(0, mouth, lips, about(0.11))) * (1 - 0.55 * pair(0, mouth, lips, 0.035))
    return height, albedo


def _lights(count: int, spread: float) -> np.ndarray:
    """Unit vectors (count, 3) on a spiral from the camera's axis out to `spread` degrees."""
    away, around = np.radians(spread) * np.linspace(0, 1, count), _GOLDEN_ANGLE * np.arange(count)
    return np.stack([np.sin(away) * np.cos(around), np.sin(away) * np.sin(around), np.cos(away)], axis=1)


def _sunlit(heights: np.ndarray, light: np.ndarray) -> np.ndarray:
    """How far each point of surfaces (people, h, w) is out of cast shadow, from 0 to 1."""
    h, w = heights.shape[1:]
    clearance = np.full(heights.shape, np.inf)
    for step in _SHADOW_STEPS:
        rows = np.clip(np.arange(h) + round(step * light[1] * h / 2), 0, h - 1)
        columns = np.clip(np.arange(w) + round(step * light[0] * w / 2), 0, w - 1)
        np.minimum(clearance, heights + step * light[2] - heights[:, rows][:, :, columns], out=clearance)
    return np.clip(1 + clearance / 0.05, 0, 1)


def generate_faces(
    count: int = 20,
    lights: int = 32,
    *,
    shape: Size = (32, 32),
    spread: float = 95,
    noise: float = 0.004,
    seed: int = 0,
) -> Faces:
    """Render `count` people under `lights` lights, up to `spread` degrees from the camera, as 8-bit pictures."""
    count, lights = check_count(count, "dataset.count", 2), check_count(lights, "dataset.lights")
    (h, w), rng = parse_size(shape, "dataset.shape"), np.random.default_rng(check_count(seed, "dataset.seed", 0))
    check_count(min(h, w), "each side of dataset.shape", 2)
    check_pixel_count(count * lights, (h, w), "dataset=synthetic")
    y, x = np.meshgrid(np.linspace(-1, 1, h), np.linspace(-1, 1, w), indexing="ij")
    heights, albedos = np.array([_person(rng, x, y) for _ in range(count)]).swapaxes(0, 1)
    down, across = np.gradient(heights, 2 / (h - 1), 2 / (w - 1), axis=(1, 2))
    normals = np.stack([-across, -down, np.ones_like(down)], axis=-1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)

    directions = _lights(lights, check_number(spread, "dataset.spread", 180))
    images = np.empty((count, lights, h, w))
    for index, light in enumerate(directions):
        shading = np.maximum(normals @ light, 0) * _sunlit(heights, light)
        sensor = check_number(noise, "dataset.noise") * rng.standard_normal(shading.shape)
        images[:, index] = np.rint(255 * np.clip(albedos * (shading + 0.05) + sensor, 0, 1)) / 255
    azimuth = np.degrees(np.arctan2(directions[:, 0], directions[:, 2]))
    return Faces(
        images.reshape(-1, h, w),
        np.repeat(np.arange(1, count + 1), lights),
        [f"person {person + 1} under light {light + 1}" for person, light in np.ndindex(count, lights)],
        name="synthetic",
        subsets=np.tile(lighting_subsets(azimuth, np.degrees(np.arcsin(directions[:, 1]))), count),
        caveat=CAVEAT,
    )
