"""Writes the drive as a ROS 2 bag with `rosbags`: write_bag.py FOLDER [sqlite3]."""

import math
import sys

import numpy as np
from drive import *
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

store = get_typestore(Stores.ROS2_JAZZY)
URDF = """<robot name="cart"><link name="base_link"/>
<link name="boom"><visual><origin xyz="-1.5 0 0"/><geometry><box size="1 1 0.2"/></geometry></visual></link>
<joint name="elbow" type="continuous"><parent link="base_link"/><child link="boom"/><axis xyz="0 0 1"/></joint></robot>"""


def blank(field):
    kind, detail = field
    if kind.name == "BASE":
        return "" if detail[0] == "string" else 0
    if kind.name == "NAME":
        return new(detail)
    (item_kind, item), length = detail
    length = length if kind.name == "ARRAY" else 0
    is_numbers = item_kind.name == "BASE" and item[0] != "string"
    return np.zeros(length, item[0]) if is_numbers else [blank((item_kind, item)) for _ in range(length)]


def new(type_name, **given):
    name = type_name if "/msg/" in type_name else type_name.replace("/", "/msg/")
    return store.types[name](**{key: given[key] if key in given else blank(field) for key, field in store.fielddefs[name][1]})


def header(seconds, frame):
    sec, nanosec = divmod(at(seconds), 10**9)
    return new("std_msgs/Header", stamp=new("builtin_interfaces/Time", sec=sec, nanosec=nanosec), frame_id=frame)


def xyz(type_name, values):
    return new(f"geometry_msgs/{type_name}", **dict(zip("xyzw", values)))


def pose(position, rotation=UPRIGHT):
    return new("geometry_msgs/Pose", position=xyz("Point", position), orientation=xyz("Quaternion", rotation))


def transforms(seconds, parent, children):
    stamped = [
        new(
            "geometry_msgs/TransformStamped",
            header=header(seconds, parent),
            child_frame_id=child,
            transform=new("geometry_msgs/Transform", translation=xyz("Vector3", position), rotation=xyz("Quaternion", rotation)),
        )
        for child, (position, rotation) in children.items()
    ]
    return new("tf2_msgs/TFMessage", transforms=stamped)


def marker(number, shape, position, color, **more):
    rgba = new("std_msgs/ColorRGBA", **dict(zip("rgba", [*color, 1])))
    fields = dict(ns="things", id=number, type=shape, pose=pose(position), scale=xyz("Vector3", (1, 1, 1)), color=rgba)
    return new("visualization_msgs/Marker", header=header(0, "map"), **{**fields, **more})


def cloud(seconds):
    """With padding, doubles for z, and PCL's packed colour, which is orange."""
    layout = np.dtype({"names": ["rgb", "x", "y", "z"], "formats": ["<u4", "<f4", "<f4", "<f8"], "offsets": [0, 4, 8, 16], "itemsize": 26})
    points = np.zeros(len(patch()), layout)
    points["x"], points["y"], points["z"] = patch().T
    points["rgb"] = 0xFF8000
    fields = [
        new("sensor_msgs/PointField", name=name, offset=layout.fields[name][1], datatype=8 if name == "z" else 7, count=1)
        for name in layout.names
    ]
    size = dict(height=1, width=len(points), point_step=26, row_step=26 * len(points))
    return new("sensor_msgs/PointCloud2", header=header(seconds, "lidar"), fields=fields, data=points.view(np.uint8), **size)


def image(seconds, pixels, encoding):
    data = np.frombuffer(pixels.tobytes(), np.uint8)
    size = dict(width=WIDTH, height=HEIGHT, step=len(data) // HEIGHT)
    return new("sensor_msgs/Image", header=header(seconds, "camera"), encoding=encoding, data=data, **size)


def messages():
    yield "/tf_static", 0, transforms(0, "base_link", MOUNTS)
    yield "/robot_description", 0, new("std_msgs/String", data=URDF)
    for t in every(50):
        yield "/tf", t, transforms(t, "map", {"base_link": ((t, 0, 0), UPRIGHT)})
        angles = np.array([math.sin(t), t / 10])
        yield "/joint_states", t, new("sensor_msgs/JointState", header=header(t, ""), name=JOINTS, position=angles)
    for t in every(10):
        covariant = new("geometry_msgs/PoseWithCovariance", pose=pose((t, 0, 0)))
        yield "/odom", t, new("nav_msgs/Odometry", header=header(t, "map"), child_frame_id="base_link", pose=covariant)
    for t in every(1, 0.5):
        yield "/points", t + CLOUD_DELAY_S, cloud(t + 0.01)
        ranges, intensities = scan()
        sweep = dict(angle_min=-math.pi / 2, angle_increment=math.pi / 180, range_max=30, ranges=ranges, intensities=intensities)
        yield "/scan", t, new("sensor_msgs/LaserScan", header=header(t, "lidar"), **sweep)
        yield "/camera/image", t, image(t, picture()[:, :, ::-1], "bgr8")
        yield "/camera/depth", t, image(t, depth_mm(), "16UC1")
        packed = np.frombuffer(png(), np.uint8)
        yield "/camera/png", t, new("sensor_msgs/CompressedImage", header=header(t, "camera"), format="png", data=packed)
    lens = dict(width=WIDTH, height=HEIGHT, k=np.array(K, float))
    yield "/camera/info", 0, new("sensor_msgs/CameraInfo", header=header(0, "camera"), **lens)
    steps = [new("geometry_msgs/PoseStamped", pose=pose((x, -1, 0))) for x in range(9)]
    yield "/plan", 0, new("nav_msgs/Path", header=header(0, "map"), poses=steps)
    for t, markers in [
        (0, [marker(1, 1, (6, -3, 0.5), (0, 1, 0))]),
        (2, [marker(2, 2, (2, -3, 0.5), (0, 0, 1)), marker(3, 3, (4, -3, 0.5), (1, 1, 0), lifetime=new("builtin_interfaces/Duration", sec=1))]),
        (4, [marker(2, 0, (0, 0, 0), (0, 0, 0), action=2)]),
        (7, [marker(0, 0, (0, 0, 0), (0, 0, 0), action=3)]),
    ]:
        yield "/markers", t, new("visualization_msgs/MarkerArray", markers=markers)
    for t, level, text in LOGS:
        yield "/rosout", t, new("rcl_interfaces/Log", level={"info": 20, "warning": 30, "error": 40}[level], name="driver", msg=text)


storage = StoragePlugin.SQLITE3 if sys.argv[2:] == ["sqlite3"] else StoragePlugin.MCAP
with Writer(sys.argv[1], version=9, storage_plugin=storage) as writer:
    connections = {}

    def write(topic, seconds, message, length=None):
        kind = message.__msgtype__
        if topic not in connections:
            connections[topic] = writer.add_connection(topic, kind, typestore=store)
        writer.write(connections[topic], at(seconds), store.serialize_cdr(message, kind)[:length])

    for each in sorted(messages(), key=lambda each: each[1]):
        write(*each)
    for number, t in enumerate(COUNTER_TIMES_S):
        write("/counter", t, new("std_msgs/Int64", data=2**60 + number))
    write("/broken", 1, new("std_msgs/String", data="longer than what is logged of it"), length=12)
