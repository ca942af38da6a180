"""Steps one Gymnasium environment for AWP Studio, in the user's own interpreter.

Requests are lines of JSON on stdin, and answers go to stdout. protocol.ts describes both.
"""

from __future__ import annotations

import base64
import copy
import ctypes
import json
import math
import os
import queue
import signal
import struct
import sys
import threading
import time
import traceback
from typing import TYPE_CHECKING, Any, BinaryIO, Iterator

if TYPE_CHECKING:  # They are imported once their noise is harmless, and their absence can be reported.
    import gymnasium
    import numpy as np

GREETING = b"\0awp-studio gym\0"
DESCRIPTION, STATE, PICTURE, DONE, FAILURE = range(5)
HEADER = struct.Struct("<III")
FLUSH_S = 0.003
CLOSE_GRACE_S = 2
MOST_BOUNDS = 4096
MOST_INFO_VALUES = 10_000
MOST_INFO_DEPTH = 8
HEADER_FIELDS = ("tick", "ts_sim_ns", "ts_send_ns")


class OldGymnasium(Exception):
    pass


class UnsupportedSpace(Exception):
    pass


def take_pipes() -> tuple[queue.SimpleQueue[bytes], BinaryIO]:
    """Keeps both pipes from the environment, whose output goes to stderr, and ends with the bridge."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=1 << 16)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform == "linux":
        # PR_SET_PDEATHSIG works even while native code holds the GIL, which would starve the thread below.
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        try:
            for line in requests:
                lines.put(line)
        finally:
            lines.put(b"")
            time.sleep(CLOSE_GRACE_S)
            os._exit(1)

    threading.Thread(target=read, daemon=True).start()
    return lines, answers


def plain(value: Any, depth: int = 0) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, (float, np.floating)):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, (int, str)):
        return value
    if depth < MOST_INFO_DEPTH:
        if isinstance(value, dict):
            return {str(key): plain(item, depth + 1) for key, item in value.items()}
        if isinstance(value, (list, tuple)) and len(value) <= MOST_INFO_VALUES:
            return [plain(item, depth + 1) for item in value]
        if isinstance(value, (np.ndarray, np.generic)) and value.size <= MOST_INFO_VALUES:
            return plain(value.tolist(), depth + 1)
    return f"<{type(value).__name__}>"


class Leaf:
    """A space that is no Dict or Tuple."""

    def __init__(self, space: Any, path: tuple[Any, ...]) -> None:
        spaces = gymnasium.spaces
        self.space, self.path = space, path
        if isinstance(space, spaces.Box):
            self.kind, self.low, self.high = "box", space.low, space.high
        elif isinstance(space, spaces.Discrete):
            self.kind, self.low, self.high = "discrete", space.start, space.start + space.n - 1
        elif isinstance(space, spaces.MultiDiscrete):
            self.kind, self.low, self.high = "discrete", space.start, space.start + space.nvec - 1
        elif isinstance(space, spaces.MultiBinary):
            self.kind, self.low, self.high = "binary", np.zeros(space.shape), np.ones(space.shape)
        else:
            raise UnsupportedSpace(str(space))
        shape = space.shape
        self.size = math.prod(shape)
        self.is_image = space.dtype == np.uint8 and len(shape) == 3 and shape[2] == 3 and min(shape[:2]) >= 8

    def describe(self) -> dict[str, Any]:
        def listed(bounds: Any) -> Any:
            return plain(np.ravel(bounds).astype(float)) if self.size <= MOST_BOUNDS else []

        return {
            "path": [str(key) for key in self.path],
            "kind": self.kind,
            "shape": [int(length) for length in self.space.shape],
            "isInteger": self.space.dtype.kind != "f",
            "isImage": bool(self.is_image),
            "low": listed(self.low),
            "high": listed(self.high),
        }

    def pick(self, value: Any) -> Any:
        for key in self.path:
            value = value[key]
        value = np.asarray(value, np.uint8 if self.is_image else np.float64)
        if value.size != self.size:
            raise ValueError(f"An observation of shape {value.shape} does not fit {self.space}")
        return value


def leaves_of(space: Any, path: tuple[Any, ...] = ()) -> list[Leaf]:
    if not isinstance(space, (gymnasium.spaces.Dict, gymnasium.spaces.Tuple)):
        return [Leaf(space, path)]
    parts = space.spaces.items() if isinstance(space.spaces, dict) else enumerate(space.spaces)
    return [leaf for key, part in parts for leaf in leaves_of(part, (*path, key))]


def assemble(space: Any, values: Iterator[Any]) -> Any:
    if isinstance(space, gymnasium.spaces.Dict):
        return {key: assemble(part, values) for key, part in space.spaces.items()}
    if isinstance(space, gymnasium.spaces.Tuple):
        return tuple(assemble(part, values) for part in space.spaces)
    return next(values)


def describe_model(model: Any) -> dict[str, Any]:
    def shapes(kind: str) -> Iterator[dict[str, Any]]:
        for index in range(getattr(model, f"n{kind}")):
            shape = getattr(model, kind)(index)
            is_painted = shape.matid[0] >= 0 and shape.rgba.tolist() == [0.5, 0.5, 0.5, 1]
            rgba = model.mat_rgba[shape.matid[0]] if is_painted else shape.rgba
            # MuJoCo's own picture shows the first three groups.
            if shape.group[0] < 3 and rgba[3] > 0:
                numbers = {"size": shape.size, "position": shape.pos, "wxyz": shape.quat, "rgba": rgba}
                mesh = shape.dataid[0] if kind == "geom" else -1
                yield plain(
                    {
                        "name": shape.name,
                        "type": shape.type[0],
                        "body": shape.bodyid[0],
                        "mesh": mesh,
                        **numbers,
                    }
                )

    def mesh(index: int) -> dict[str, str]:
        def encoded(rows: Any, first: Any, count: Any, dtype: str) -> str:
            return base64.b64encode(rows[first[index] : first[index] + count[index]].astype(dtype)).decode()

        return {
            "name": model.mesh(index).name,
            "vertices": encoded(model.mesh_vert, model.mesh_vertadr, model.mesh_vertnum, "<f4"),
            "triangles": encoded(model.mesh_face, model.mesh_faceadr, model.mesh_facenum, "<u4"),
        }

    def actuator_name(actuator: Any) -> str:
        drives_joint = actuator.trntype[0] == 0
        return str(actuator.name or (model.joint(actuator.trnid[0]).name if drives_joint else ""))

    return {
        "positions": model.nq,
        "velocities": model.nv,
        "extent": model.stat.extent,
        "bodies": [
            {"name": it.name, "parent": int(it.parentid[0])} for it in map(model.body, range(model.nbody))
        ],
        "joints": [
            plain({"name": it.name, "type": it.type[0], "position": it.qposadr[0], "velocity": it.dofadr[0]})
            for it in map(model.joint, range(model.njnt))
        ],
        "actuators": [actuator_name(model.actuator(index)) for index in range(model.nu)],
        "shapes": [*shapes("geom"), *shapes("site")],
        "meshes": [mesh(index) for index in range(model.nmesh)],
    }


class Shim:
    def __init__(self, answers: BinaryIO) -> None:
        self.answers = answers
        self.snapshots: list[Any] = []
        self.is_over = False

    def send(self, kind: int, text: Any = None, data: bytes = b"") -> None:
        encoded = json.dumps(text).encode()
        self.answers.write(HEADER.pack(kind, len(encoded), len(data)) + encoded + data)

    def send_state(self, observation: Any, reward: Any, terminated: Any, truncated: Any, info: Any) -> None:
        self.is_over = bool(terminated or truncated)
        parts = [struct.pack("ddd", float(reward), bool(terminated), bool(truncated))]
        if data := self.data:
            parts += [data.qpos, data.qvel, data.xpos, data.xquat]
        parts += [leaf.pick(observation).tobytes() for leaf in self.observed]
        text = plain(dict(info))
        for name in HEADER_FIELDS:
            if name in text:
                text[f"{name}_"] = text.pop(name)  # AWP-DAT-007
        self.send(STATE, text, b"".join(parts))

    def start(self, id: str, kwargs: dict[str, Any], has_camera: bool) -> None:
        global gymnasium, np
        import gymnasium
        import numpy as np

        if gymnasium.__version__.startswith("0."):
            raise OldGymnasium(gymnasium.__version__)
        self.env: Any = gymnasium.make(
            id, **{**kwargs, **({"render_mode": "rgb_array"} if has_camera else {})}
        )
        observed, self.acted = leaves_of(self.env.observation_space), leaves_of(self.env.action_space)
        self.observed = sorted(observed, key=lambda leaf: leaf.is_image)
        self.env.reset(seed=0)
        core: Any = self.env.unwrapped
        mujoco = sys.modules.get("mujoco")
        self.data = core.data if mujoco and isinstance(getattr(core, "data", None), mujoco.MjData) else None
        rate = 1 / core.dt if self.data and hasattr(core, "dt") else self.env.metadata.get("render_fps")
        description = {
            "version": gymnasium.__version__,
            "stepsPerSecond": float(rate or 30),
            "observation": [leaf.describe() for leaf in self.observed],
            "action": [leaf.describe() for leaf in self.acted],
        }
        if self.data:
            description["model"] = describe_model(core.model)
        if has_camera:
            self.draw()
            began = time.perf_counter()
            height, width, _ = self.draw().shape
            description["picture"] = {
                "width": width,
                "height": height,
                "seconds": time.perf_counter() - began,
            }
        self.send(DESCRIPTION, description)

    def seed(self, seed: int) -> None:
        self.env.unwrapped.np_random = gymnasium.utils.seeding.np_random(seed)[0]
        self.send(DONE)

    def reset(self, seed: int | None = None) -> None:
        observation, info = self.env.reset(seed=seed)
        self.send_state(observation, 0, False, False, info)

    def step(self, actions: list[list[float]]) -> None:
        rows, columns, at = np.array(actions), [], 0
        for leaf in self.acted:
            column = (
                rows[:, at : at + leaf.size].astype(leaf.space.dtype).reshape(len(rows), *leaf.space.shape)
            )
            columns.append(column.tolist() if isinstance(leaf.space, gymnasium.spaces.Discrete) else column)
            at += leaf.size
        space, flushed = self.env.action_space, time.perf_counter()
        is_nested = bool(self.acted[0].path)
        for values in zip(*columns):
            if self.is_over:
                self.reset()
            else:
                self.send_state(*self.env.step(assemble(space, iter(values)) if is_nested else values[0]))
            # The bridge works on the first steps of a batch while the rest are taken.
            if (now := time.perf_counter()) - flushed > FLUSH_S:
                self.answers.flush()
                flushed = now

    def draw(self) -> Any:
        picture = np.asarray(self.env.render())
        if picture.ndim != 3 or picture.shape[2] < 3:
            raise ValueError("render() gave no RGB picture")
        return picture[:, :, :3].astype(np.uint8, copy=False)

    def render(self) -> None:
        self.send(PICTURE, data=self.draw().tobytes())

    def layers(self) -> Iterator[Any]:
        layer = self.env
        while layer is not self.env.unwrapped:
            yield layer
            layer = layer.env
        yield layer

    def snapshot(self) -> None:
        def is_state(value: Any) -> bool:
            # A view, as of the model's arrays, must go on being one.
            is_own_array = isinstance(value, np.ndarray) and value.base is None
            return is_own_array or isinstance(value, (int, float, np.generic, np.random.Generator))

        fields = [{name: it for name, it in vars(layer).items() if is_state(it)} for layer in self.layers()]
        self.snapshots.append((copy.copy(self.data), copy.deepcopy(fields), self.is_over))
        self.send(DONE, len(self.snapshots) - 1)

    def restore(self, index: int) -> None:
        data, fields, self.is_over = self.snapshots[index]
        sys.modules["mujoco"].mj_copyData(self.data, self.env.unwrapped.model, data)
        for layer, saved in zip(self.layers(), copy.deepcopy(fields)):
            vars(layer).update(saved)
        self.send(DONE)

    def fail(self, error: Exception) -> None:
        frames = [it for it in traceback.extract_tb(error.__traceback__) if not it.filename.startswith("<")]
        failure = {
            "types": [kind.__name__ for kind in type(error).__mro__],
            "message": str(error)[:2000],
            "module": error.name if isinstance(error, ModuleNotFoundError) else None,
            "place": f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else None,
            "traceback": traceback.format_exc(),
            "python": sys.executable,
        }
        self.send(FAILURE, failure)


def main() -> None:
    lines, answers = take_pipes()
    answers.write(GREETING)
    answers.flush()
    shim = Shim(answers)
    while line := lines.get():
        request = json.loads(line)
        try:
            getattr(shim, request.pop("do"))(**request)
        except Exception as error:
            shim.fail(error)
        answers.flush()
    if hasattr(shim, "env"):
        shim.env.close()
    sys.stderr.flush()
    # A renderer's finalizers print errors once its context has gone.
    os._exit(0)


main()
