"""An environment with every kind of space, which reports its action and misbehaves when told to."""

import ctypes
import os

import gymnasium
import numpy as np
from gymnasium import spaces

RAISE, HANG, CRASH = 1, 2, 3


class Echo(gymnasium.Env):
    action_space = spaces.Dict(
        {
            "arm": spaces.Tuple(
                [spaces.Box(np.float32([[-1, 0]]), np.float32([[1, 2]])), spaces.MultiBinary(2)]
            ),
            "gears": spaces.MultiDiscrete([2, 3], start=[-1, 5]),
            "trick": spaces.Discrete(4),
        }
    )
    observation_space = spaces.Dict({"action": action_space, "view": spaces.Box(0, 255, (8, 9, 3), np.uint8)})

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.action_space.seed(0)
        return self.observe(self.action_space.sample()), {
            "pid": os.getpid(),
            "token": os.getenv("AWP_APPROVER_TOKEN"),
        }

    def observe(self, action):
        print("noise from Python")
        os.write(1, b"noise from native code\n")
        return {"action": action, "view": np.arange(216, dtype=np.uint8).reshape(8, 9, 3)}

    def step(self, action):
        assert self.action_space.contains(action)
        if action["trick"] == RAISE:
            raise ValueError("the gears jammed")
        if action["trick"] == HANG:
            print("hanging")
            ctypes.PyDLL(None).sleep(600)  # It keeps the GIL.
        if action["trick"] == CRASH:
            os._exit(7)
        return self.observe(action), np.float32(0.5), False, False, {"tick": np.nan, "thing": object()}


gymnasium.register("Echo-v0", Echo)
