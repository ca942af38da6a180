"""A plain Gymnasium loop. For each line of actions that it reads, it prints its steps a second."""

import json
import sys
import time

import gymnasium
import numpy as np

env = gymnasium.make(sys.argv[1])
for line in sys.stdin:
    actions = np.array(json.loads(line), np.float32)
    env.reset(seed=1)
    began, is_over = time.perf_counter(), False
    for action in actions:
        if is_over:
            env.reset()
            is_over = False
        else:
            _, _, terminated, truncated, _ = env.step(action)
            is_over = terminated or truncated
    print(len(actions) / (time.perf_counter() - began), flush=True)
