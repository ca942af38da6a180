"""Writes the drive with `foxglove-sdk`: write_foxglove.py FILE… A file's name may have words of OPTIONS in it.

Standard input is a JSON list of H.264 packets in base64, which are logged ten a second.
"""

import base64
import json
import math
import sys
from pathlib import Path

import foxglove
import numpy as np
from drive import *
from foxglove import messages as m
from foxglove.mcap import MCAPCompression, MCAPWriteOptions

OPTIONS = {
    "lz4": {"compression": MCAPCompression.Lz4},
    "plain": {"compression": None},
    "unchunked": {"use_chunks": False},
    "unindexed": {"emit_message_indexes": False},
}
PACKETS = [base64.b64decode(text) for text in json.load(sys.stdin)]


def stamp(seconds):
    return m.Timestamp(*divmod(at(seconds), 10**9))


def vector(values):
    return m.Vector3(**dict(zip("xyz", values)))


def quaternion(values):
    return m.Quaternion(**dict(zip("xyzw", values)))


def pose(position, rotation=UPRIGHT):
    return m.Pose(position=vector(position), orientation=quaternion(rotation))


def transform(seconds, parent, child, position, rotation):
    frames = dict(parent_frame_id=parent, child_frame_id=child)
    return m.FrameTransform(timestamp=stamp(seconds), translation=vector(position), rotation=quaternion(rotation), **frames)


def entity(number, key, primitive, position, color, **more):
    shape = primitive(pose=pose(position), size=vector((1, 1, 1)), color=m.Color(**dict(zip("rgba", [*color, 1]))))
    return m.SceneEntity(id=f"things/{number}", frame_id="map", **{key: [shape]}, **more)


def cloud(seconds):
    """Its points are given from an origin 1 m ahead of the lidar."""
    kinds = m.PackedElementFieldNumericType
    layout = np.dtype([(name, "<f4") for name in "xyz"] + [(name, "u1") for name in ["red", "green", "blue"]])
    points = np.zeros(len(patch()), layout)
    points["x"], points["y"], points["z"] = (patch() - [1, 0, 0]).T
    points["red"], points["green"] = 255, 128
    fields = [
        m.PackedElementField(name=name, offset=layout.fields[name][1], type=kinds.Float32 if len(name) == 1 else kinds.Uint8)
        for name in layout.names
    ]
    return m.PointCloud(timestamp=stamp(seconds), frame_id="lidar", pose=pose((1, 0, 0)), point_stride=15, fields=fields, data=points.tobytes())


def messages():
    mounts = [transform(0, "base_link", child, *place) for child, place in MOUNTS.items()]
    yield "/tf_static", 0, m.FrameTransforms(transforms=mounts)
    for t in every(50):
        yield "/tf", t, transform(t, "map", "base_link", (t, 0, 0), UPRIGHT)
        joints = [m.JointState(name=name, position=angle) for name, angle in zip(JOINTS, [math.sin(t), t / 10])]
        yield "/joint_states", t, m.JointStates(timestamp=stamp(t), joints=joints)
    for t in every(10):
        yield "/odom", t, m.PoseInFrame(timestamp=stamp(t), frame_id="map", pose=pose((t, 0, 0)))
    for t in every(1, 0.5):
        yield "/points", t + CLOUD_DELAY_S, cloud(t + 0.01)
        ranges, intensities = (values.tolist() for values in scan())
        sweep = dict(start_angle=-math.pi / 2, end_angle=math.pi / 2, ranges=ranges, intensities=intensities)
        yield "/scan", t, m.LaserScan(timestamp=stamp(t), frame_id="lidar", **sweep)
        seen = dict(timestamp=stamp(t), frame_id="camera")
        size = dict(width=WIDTH, height=HEIGHT)
        yield "/camera/image", t, m.RawImage(encoding="rgb8", step=3 * WIDTH, data=picture().tobytes(), **seen, **size)
        yield "/camera/depth", t, m.RawImage(encoding="16UC1", step=2 * WIDTH, data=depth_mm().tobytes(), **seen, **size)
        yield "/camera/png", t, m.CompressedImage(format="png", data=png(), **seen)
    yield "/camera/info", 0, m.CameraCalibration(frame_id="camera", width=WIDTH, height=HEIGHT, K=K)
    line = m.LinePrimitive(points=[m.Point3(x=x, y=-1) for x in range(9)], color=m.Color(r=0.6, g=0.6, b=1, a=1))
    yield "/plan", 0, m.SceneUpdate(entities=[m.SceneEntity(id="plan", frame_id="map", lines=[line])])
    kinds = m.SceneEntityDeletionType
    later = [
        entity(2, "spheres", m.SpherePrimitive, (2, -3, 0.5), (0, 0, 1)),
        entity(3, "cylinders", m.CylinderPrimitive, (4, -3, 0.5), (1, 1, 0), lifetime=m.Duration(1)),
    ]
    yield "/markers", 0, m.SceneUpdate(entities=[entity(1, "cubes", m.CubePrimitive, (6, -3, 0.5), (0, 1, 0))])
    yield "/markers", 2, m.SceneUpdate(entities=later)
    yield "/markers", 4, m.SceneUpdate(deletions=[m.SceneEntityDeletion(type=kinds.MatchingId, id="things/2")])
    yield "/markers", 7, m.SceneUpdate(deletions=[m.SceneEntityDeletion(type=kinds.All)])
    for t, level, text in LOGS:
        yield "/rosout", t, m.Log(timestamp=stamp(t), level=getattr(m.LogLevel, level.title()), name="driver", message=text)
    for number, packet in enumerate(PACKETS):
        yield "/video", number / 10, m.CompressedVideo(timestamp=stamp(number / 10), format="h264", data=packet)


for path in sys.argv[1:]:
    options = {key: value for word, each in OPTIONS.items() if word in Path(path).name for key, value in each.items()}
    context = foxglove.Context()
    with foxglove.open_mcap(path, context=context, writer_options=MCAPWriteOptions(chunk_size=32_000, **options)):
        channels = {}
        for topic, t, message in sorted(messages(), key=lambda each: each[1]):
            if topic not in channels:
                channels[topic] = foxglove.Channel(topic, schema=message.get_schema(), message_encoding="protobuf", context=context)
            channels[topic].log(message.encode(), log_time=at(t))
        counter = foxglove.Channel("/counter", context=context)
        for number, t in enumerate(COUNTER_TIMES_S):
            counter.log({"data": 2**60 + number}, log_time=at(t))
        unknown = foxglove.Schema(name="Blob", encoding="flatbuffer", data=b"?")
        foxglove.Channel("/broken", schema=unknown, message_encoding="flatbuffer", context=context).log(b"\x01", log_time=at(1))
