"""One drive, as every writer logs it. A robot goes along x at 1 m/s for 8 s, with its lidar turned a quarter to the left."""

import math
import struct
import zlib

import numpy as np

EPOCH_NS = 1_700_000_000_123_456_789
SECONDS = 8
QUARTER_TURN = (0, 0, math.sqrt(0.5), math.sqrt(0.5))
OPTICAL = (-0.5, 0.5, -0.5, 0.5)
UPRIGHT = (0, 0, 0, 1)
MOUNTS = {"lidar": ((0, 0, 0.5), QUARTER_TURN), "camera": ((0.2, 0, 1), OPTICAL)}
WIDTH, HEIGHT = 64, 48
K = [50, 0, 20, 0, 40, 23.5, 0, 0, 1]
# A cloud is logged this long after its capture, by when the robot has moved on.
CLOUD_DELAY_S = 0.2
JOINTS = ["shoulder", "elbow"]
LOGS = [(0.5, "info", "Driving"), (3, "warning", "Wheel slips"), (6, "error", "=Lost the line")]
# Logged in this order.
COUNTER_TIMES_S = [1, 1, 1, 3, 2, 7, 0.5]


def at(seconds):
    return EPOCH_NS + round(seconds * 1e9)


def every(hz, start=0):
    return [start + step / hz for step in range(int((SECONDS - start) * hz) + 1)]


def picture():
    """Quarters of red, green, blue and white, from the top left."""
    pixels = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    top, left = slice(HEIGHT // 2), slice(WIDTH // 2)
    pixels[top, left, 0] = pixels[top, WIDTH // 2 :, 1] = pixels[HEIGHT // 2 :, left, 2] = 255
    pixels[HEIGHT // 2 :, WIDTH // 2 :] = 255
    return pixels


def png():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)
    rows = b"".join(b"\0" + row.tobytes() for row in picture())
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def depth_mm():
    """A wall at 2 m, with no data in the first pixel."""
    depths = np.full((HEIGHT, WIDTH), 2000, "<u2")
    depths[0, 0] = 0
    return depths


def patch():
    """A level square metre of points, from 3 m ahead of the lidar. The first has no return."""
    x, y = np.meshgrid(np.linspace(3, 4, 41), np.linspace(-0.5, 0.5, 41))
    points = np.stack([x.ravel(), y.ravel(), np.zeros(x.size)], axis=1)
    return np.vstack([[math.nan] * 3, points])


def scan():
    """Ranges and intensities from a quarter turn right to a quarter left. The second beam meets nothing."""
    ranges = np.full(181, 1.5, np.float32)
    ranges[1] = math.inf
    return ranges, np.arange(181, dtype=np.float32)
