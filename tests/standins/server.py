"""A scriptable HTTP server on 127.0.0.1."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    #: Seconds between one byte of the body and the next.
    drip: float = 0


@dataclass
class Call:
    step: str
    path: str
    query: dict
    headers: object
    body: bytes
    time: float = field(default_factory=time.monotonic)

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def text(self):
        """The body with its escapes undone, to look for words in."""
        try:
            return json.dumps(self.json, ensure_ascii=False)
        except ValueError:
            return ""


class Refusal(Exception):
    def __init__(self, reply):
        self.reply = reply


def error(status, code="", message="", **headers):
    return Reply({"error": {"code": code or status, "message": message or f"error {status}"}}, status, headers)


def after_work(reply):
    """The service does the work and bills it; then the caller gets `reply` in place of the answer."""

    def action(call, work):
        work()
        return reply

    return action


#: The service does the work, then drops the connection.
HANG_UP = after_work(None)


class StandIn:
    #: (method, path pattern, step, the name of the method that serves it)
    routes = ()

    def __init__(self):
        self.calls = []
        self._rules = []
        self._lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def script(self, step, action, *, nth=1, times=1, about=""):
        """From the `nth` call of this step that mentions `about`, `times` times (None for ever), do `action` instead.

        It is a Reply, sent with no work done, or a function of (call, work), where `work()` serves the call as usual.
        A function may block, to hold the caller at that step. A reply of None drops the connection.
        """
        self._rules.append({"step": step, "action": action, "nth": nth, "times": times, "about": about, "seen": 0})

    def recover(self):
        self._rules.clear()

    def sent(self, step):
        return [call for call in self.calls if call.step == step]

    def admit(self, call):
        """Raises Refusal for a caller that the service would not let in."""

    def serve(self, method, target, headers, body):
        address = urlsplit(target)
        path = unquote(address.path)
        for verb, pattern, step, handler in self.routes:
            if verb == method and (found := re.fullmatch(pattern, path)):
                call = Call(step, path, dict(parse_qsl(address.query)), headers, body)
                return self._play(call, getattr(self, handler), found.groups())
        return error(404, "not_found", f"no route for {method} {path}")

    def _play(self, call, handler, groups):
        def work(**changes):
            try:
                with self._lock:
                    self.admit(call)
                    reply = handler(call, *groups, **changes)
            except Refusal as refusal:
                return refusal.reply
            return reply if isinstance(reply, Reply) else Reply(reply)

        actions = []
        with self._lock:
            self.calls.append(call)
            for rule in self._rules:
                if rule["step"] == call.step and (not rule["about"] or rule["about"] in call.text):
                    rule["seen"] += 1
                    if 0 <= rule["seen"] - rule["nth"] < (rule["times"] or float("inf")):
                        actions.append(rule["action"])
        if not actions:
            return work()
        return actions[0](call, work) if callable(actions[0]) else actions[0]


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            return
        reply = self.server.standin.serve(self.command, self.path, self.headers, body)
        if reply is None:
            return
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):  # the caller may have been killed
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            data = b"" if self.command == "HEAD" else data
            for piece in [data[at : at + 1] for at in range(len(data))] if reply.drip else [data]:
                self.wfile.write(piece)
                time.sleep(reply.drip)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = _answer

    def log_message(self, *_):
        pass
