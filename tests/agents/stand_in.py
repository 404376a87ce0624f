"""Runs one command beside a scripted stand-in for the three model APIs.

`harness.py` starts this file in a network namespace of its own, so the stand-in is all that the command can reach.
"""

import json
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

PORT = 8642
LAST_WORD = "That is all."


def anthropic(serial, size, tool, arguments):
    tokens = {"input_tokens": size, "output_tokens": 0}
    opening = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    yield {"type": "message_start", "message": {**opening, "usage": tokens}}
    if tool:
        part = {"type": "tool_use", "id": f"toolu_{serial}", "name": tool, "input": {}}
        filling = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    else:
        part, filling = {"type": "text", "text": ""}, {"type": "text_delta", "text": LAST_WORD}
    for stage, fields in (("start", {"content_block": part}), ("delta", {"delta": filling}), ("stop", {})):
        yield {"type": f"content_block_{stage}", "index": 0, **fields}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": tokens}
    yield {"type": "message_stop"}


def openai(serial, size, tool, arguments):
    tokens = {"input_tokens": size, "output_tokens": 0, "total_tokens": size}
    if not tool:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LAST_WORD}]}
    elif isinstance(arguments, str):
        item = {"type": "custom_tool_call", "call_id": f"call_{serial}", "name": tool, "input": arguments}
    else:
        item = {"type": "function_call", "call_id": f"call_{serial}", "arguments": json.dumps(arguments)}
        item.update(zip(("name", "namespace"), reversed(tool.split(".")), strict=False))
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"response_{serial}", "usage": tokens}}


def google(serial, size, tool, arguments):
    part = {"functionCall": {"name": tool, "args": arguments}} if tool else {"text": LAST_WORD}
    candidate = {"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}
    yield {"candidates": [candidate], "usageMetadata": {"promptTokenCount": size}}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.lower()
        if "count" in route:
            return self.send("application/json", json.dumps({"input_tokens": 10, "totalTokens": 10}))
        dialect = google if "generatecontent" in route else openai if "/responses" in route else anthropic
        step = None, None
        # Requests without tools are errands, such as naming the conversation.
        if dialect is openai or request.get("tools"):
            self.server.requests.append(json.dumps(request, ensure_ascii=False))
            step = next(self.server.script, None) or step
        tokens = int(self.headers["Content-Length"]) // 4  # Clients go by this number to compact a conversation.
        events = list(dialect(len(self.server.requests), tokens, *step))
        if dialect is google and "stream" not in route:
            return self.send("application/json", json.dumps(events[0]))
        named = "" if dialect is google else "event: {type}\n"
        return self.send("text/event-stream", "".join(f"{named.format(**e)}data: {json.dumps(e)}\n\n" for e in events))

    def do_GET(self):
        self.send("application/json", json.dumps({"data": [], "models": []}))

    def do_HEAD(self):
        self.send("text/plain", "")

    def send(self, media_type, text):
        self.send_response_only(200)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def main():
    job = json.load(sys.stdin)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.script, server.requests = iter(job["script"]), []
    Thread(target=server.serve_forever, daemon=True).start()
    done = subprocess.run(job["command"], input="", capture_output=True, encoding="utf-8", timeout=240)
    json.dump({"code": done.returncode, "output": done.stdout + done.stderr, "requests": server.requests}, sys.stdout)


if __name__ == "__main__":
    main()
