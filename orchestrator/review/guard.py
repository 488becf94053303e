"""Keeps other sites out. Any page that the user has open can send requests to 127.0.0.1."""

from flask import Flask, Response, abort, request

HOST = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, port: int) -> None:
    names = (HOST, "localhost")
    hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())

    @app.before_request
    def refuse_strangers() -> None:
        # A site that points its own name at 127.0.0.1 is the same origin to the browser, but sends its own Host.
        host = request.headers.get("Host", "").lower()
        if host not in hosts:
            abort(403, f"This page answers only at http://{HOST}:{port}/.")
        reading = request.method in {"GET", "HEAD"}
        if request.origin != f"http://{host}" and not (reading and request.origin is None):
            abort(403, "Only the review page itself may send this request.")

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response
