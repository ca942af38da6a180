"""Logs the reference recording's samples to Rerun: in columns, interleaved in time, and held on the first cloud."""

import json
import sys

import numpy as np
import rerun as rr
import rerun.blueprint as rrb
from mcap.reader import make_reader

PAYLOAD_AT = 10 + 40

source, target = sys.argv[1:]
whole = rr.TimeRange(start=rrb.TimeRangeBoundary.infinite(), end=rrb.TimeRangeBoundary.infinite())
plot = rrb.TimeSeriesView(origin="signals", axis_x=rrb.TimeAxis(view_range=whole))
layout = rrb.Blueprint(
    rrb.Vertical(rrb.Spatial3DView(origin="cloud"), plot, row_shares=[3, 2]),
    rrb.BlueprintPanel(state="collapsed"),
    rrb.SelectionPanel(state="collapsed"),
    rrb.TimePanel(state="collapsed", timeline="time", playback_speed=0.0),
)
rr.init("reference")
rr.save(target)
rr.send_blueprint(layout)
times, rows = [], []


def send_signals():
    if rows:
        for lane, values in enumerate(np.array(rows).T):
            index = rr.TimeColumn("time", duration=times)
            rr.send_columns(f"signals/{lane}", indexes=[index], columns=rr.Scalars.columns(scalars=values))
    times.clear()
    rows.clear()


with open(source, "rb") as file:
    first_ns = None
    for _, channel, message in make_reader(file).iter_messages(topics=["channels/cloud", "channels/signals"]):
        first_ns = first_ns or message.log_time
        at_s = (message.log_time - first_ns) / 1e9
        payload = message.data[PAYLOAD_AT:]
        if channel.topic == "channels/signals":
            times.append(at_s)
            rows.append(json.loads(payload)["q_rad"])
        else:
            send_signals()
            rr.set_time("time", duration=at_s)
            rr.log("cloud", rr.Points3D(np.frombuffer(payload, np.float32).reshape(-1, 3)))
    send_signals()
rr.disconnect()
