"""Prints max(norm(signals.q_rad)) of each recording in a folder, as a user of the `mcap` package would work it out."""

import json
import math
import sys
from pathlib import Path

from mcap.reader import make_reader

peaks = {}
for path in sorted(Path(sys.argv[1]).rglob("*.mcap")):
    with path.open("rb") as file:
        messages = make_reader(file).iter_messages(topics=["channels/signals"], log_time_order=False)
        # A frame ends in its payload, which here is one flat object.
        payloads = (message.data[message.data.rindex(b"{") :] for _, _, message in messages)
        peaks[str(path)] = max(math.hypot(*json.loads(payload)["q_rad"]) for payload in payloads)
print(json.dumps(peaks))
