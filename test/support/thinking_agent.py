"""An agent on awp-sim that is instrumented with OpenTelemetry's own SDK, and knows nothing of the studio.

It takes the tap's address and a picture. Its second move is out of reach. Its spans are sent when it ends.
"""

import json
import logging
import sys
import time

from opentelemetry import logs as log_api, trace
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.util.genai import types
from opentelemetry.util.genai.handler import TelemetryHandler
from websockets.sync.client import connect

NEVER_MS = 600_000
logging.basicConfig()
spans, logs = TracerProvider(), LoggerProvider()
spans.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(), schedule_delay_millis=NEVER_MS))
logs.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(), schedule_delay_millis=NEVER_MS))
trace.set_tracer_provider(spans)
log_api.set_logger_provider(logs)
genai = TelemetryHandler(instrumentation_scope_name="agent", instrumentation_scope_version="1")
url, picture = sys.argv[1], open(sys.argv[2], "rb").read()

with connect(url, subprotocols=["awp"]) as socket:

    def until(holds):
        return next(message for message in map(json.loads, socket) if holds(message))

    def call(method, params):
        socket.send(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}))
        return until(lambda message: message.get("id") == method)

    agent = {"name": "thinker", "version": "1", "vendor": "test"}
    hello = {"protocol_versions": ["0.1"], "agent": agent, "consumes_modalities": ["proprio/json", "text/event+json"]}
    manifest = call("initialize", hello)["result"]
    opening = {"mode": "streaming", "embodiment": manifest["embodiments"][0]["id"], "subscribe": [{"channel": "proprio"}]}
    token = call("session.open", opening)["result"]["session_token"]
    until(lambda message: message.get("method") == "obs.frame")

    history = []
    for number, (thought, p_m) in enumerate([("The cup is near.", [0.05, 0, 0.4]), ("The shelf is far.", [9, 0, 0.4])], 1):
        params = {"pose": {"frame": "base", "p_m": p_m, "q": [0, 0, 0, 1]}}
        with genai.invoke_local_agent(agent_name="Planner"):
            with genai.inference("acme", request_model="acme-1") as chat:
                asked = types.TextPart(f"Step {number}. My key is sk-{'k3y' * 10}, and my session is {token}.")
                history.append(types.InputMessage("user", [asked, types.BlobPart("image/jpeg", "image", picture)]))
                chat.input_messages = list(history)
                time.sleep(0.05)
                parts = [types.ReasoningPart(thought), types.ToolCallRequestPart(params, "move_to_pose", f"call{number}")]
                chat.output_messages = [types.OutputMessage("assistant", parts, "tool_call")]
                chat.input_tokens, chat.output_tokens = 100 * number, 20
            with genai.tool("move_to_pose"):
                trace.get_current_span().set_attribute("awp.action.id", f"move-{number}")
                reply = call("action.submit", {"action_id": f"move-{number}", "type": "move_to_pose", "params": params})
                if "result" in reply:
                    until(lambda message: message.get("params", {}).get("state") == "completed")
                log_api.get_logger("agent").emit(body=f"Move {number} is over.", severity_text="INFO")
    call("session.close", {})
