"""Writes a robot's log with `foxglove-sdk`: write_foreign.py FILE SECONDS POINTS.

Standard input is a JSON list of H.264 packets in base64, which are logged 30 a second, over and over. Beside them are a
cloud of POINTS at 10 Hz, its transform at 100 Hz, and seven joints at 1 kHz.
"""

import base64
import json
import math
import sys

import foxglove
import numpy as np
from foxglove import channels as c
from foxglove import messages as m

EPOCH_NS = 1_790_000_000 * 10**9
path, seconds, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
packets = [base64.b64decode(text) for text in json.load(sys.stdin)]
random = np.random.default_rng(1)
FLOAT = m.PackedElementFieldNumericType.Float32
FIELDS = [m.PackedElementField(name=name, offset=4 * at, type=FLOAT) for at, name in enumerate(["x", "y", "z", "intensity"])]


def room():
    """The walls of a round room, with a sensor's noise."""
    angle, reach = random.uniform(0, 2 * math.pi, count), random.normal(5, 0.02, count)
    columns = [reach * np.cos(angle), reach * np.sin(angle), random.uniform(0, 2, count), random.uniform(0, 100, count)]
    return np.stack(columns, axis=1).astype("<f4").tobytes()


with foxglove.open_mcap(path):
    video, cloud = c.CompressedVideoChannel("/camera"), c.PointCloudChannel("/points")
    tf, joints = c.FrameTransformChannel("/tf"), c.JointStatesChannel("/joint_states")
    for ms in range(1000 * seconds):
        log_time, t = EPOCH_NS + ms * 10**6, ms / 1000
        stamp = m.Timestamp(*divmod(log_time, 10**9))
        states = [m.JointState(name=f"joint{at}", position=math.sin(t / (2 + at))) for at in range(7)]
        joints.log(m.JointStates(timestamp=stamp, joints=states), log_time=log_time)
        if ms % 10 == 0:
            place = dict(translation=m.Vector3(x=math.sin(t / 10)), rotation=m.Quaternion(w=1))
            tf.log(m.FrameTransform(timestamp=stamp, parent_frame_id="map", child_frame_id="lidar", **place), log_time=log_time)
        if ms * 30 % 1000 < 30:
            packet = packets[ms * 30 // 1000 % len(packets)]
            video.log(m.CompressedVideo(timestamp=stamp, frame_id="camera", format="h264", data=packet), log_time=log_time)
        if ms % 100 == 0:
            cloud.log(m.PointCloud(timestamp=stamp, frame_id="lidar", point_stride=16, fields=FIELDS, data=room()), log_time=log_time)
