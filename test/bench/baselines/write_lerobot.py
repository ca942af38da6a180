"""Prints the seconds that LeRobot's own writer takes. Its imports and the decoding of the pictures are not counted."""

import sys
import time

import numpy as np
from lerobot.configs.video import RGBEncoderConfig
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from PIL import Image

root, folder, way = sys.argv[1:4]
episodes, frames, fps = map(int, sys.argv[4:7])
pictures = [np.asarray(Image.open(f"{folder}/{frame}.jpg").convert("RGB")) for frame in range(frames)]
features = {
    "action": {"dtype": "float32", "shape": (1,), "names": None},
    "observation.state": {"dtype": "float32", "shape": (6,), "names": None},
    "observation.images.video": {"dtype": "video", "shape": pictures[0].shape, "names": ["height", "width", "channels"]},
}
WAYS = {
    "default": {"image_writer_threads": 4},
    "tuned": {
        "streaming_encoding": True,
        "encoder_drop_on_full": False,
        "rgb_encoder": RGBEncoderConfig(vcodec="h264", preset="veryfast", crf=23),
    },
}

began = time.perf_counter()
dataset = LeRobotDataset.create("local/bench", fps, features, root=root, video_backend="pyav", **WAYS[way])
for episode in range(episodes):
    for frame, picture in enumerate(pictures):
        state = np.sin((episode * frames + frame) / 20 + np.arange(6)).astype(np.float32)
        row = {"action": state[:1], "observation.state": state, "observation.images.video": picture}
        dataset.add_frame(row | {"task": "Park the cart at the dock"})
    dataset.save_episode()
dataset.finalize()
print(time.perf_counter() - began)
