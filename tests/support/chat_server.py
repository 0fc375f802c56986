"""The far side of an OpenAI-compatible API, on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def choice(text, logprob=None, finish_reason="stop", **message):
    tokens = [{"token": text, "logprob": logprob, "bytes": None, "top_logprobs": []}]
    return {
        "message": {"role": "assistant", "content": text, **message},
        "logprobs": None if logprob is None else {"content": tokens},
        "finish_reason": finish_reason,
    }


def spelled(tokens, **message):
    """A choice with a log-probability for each `(token, logprob)`; its text is all of them."""
    listed = [{"token": token, "logprob": logprob} for token, logprob in tokens]
    text = "".join(token for token, _ in tokens)
    return choice(text, **message) | {"logprobs": {"content": listed}}


def guesses(body):
    """As many answers as are asked for, the last the surest."""
    return [choice(f"Guess {number}", logprob=number - 10) for number in range(body.get("n", 1))]


def error(status, message, headers=(), **fields):
    return status, {"error": {"message": message, **fields}}, headers


def completion(choices):
    written = 10 * len(choices)
    return {
        "id": "reply",
        "object": "chat.completion",
        "created": 0,
        "model": "stand-in",
        "choices": [each | {"index": index} for index, each in enumerate(choices)],
        "usage": {
            "prompt_tokens": 100,
            "completion_tokens": written,
            "total_tokens": 100 + written,
        },
    }


class ChatServer(ThreadingHTTPServer):
    """`respond(body)` returns a list of choices, `(status, JSON or bytes[, headers])`,
    or None to hang up. `requests`, `headers` and `paths` hold what came.
    """

    request_queue_size = 256

    def __init__(self, respond=guesses, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.respond = respond
        self.requests, self.headers, self.paths = [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def entry(self, name):
        return f'[models.{name}]\nbackend = "openai"\nmodel = "{name}"\nbase_url = "{self.url}"\n'

    def route(self, method, path, headers, content):
        if method == "GET":
            return 200 if path == "/health" else 404, b""
        self.requests.append(body := json.loads(content))
        self.headers.append(headers)
        self.paths.append(path)
        reply = self.respond(body)
        return (200, completion(reply)) if isinstance(reply, list) else reply

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if reply := self.server.route(self.command, self.path, self.headers, content):
            self._send(*reply)
        else:
            self.close_connection = True

    def do_GET(self):
        self.do_POST()

    def _send(self, status, payload, headers=()):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **dict(headers)}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError):  # a client that timed out or was killed
            super().handle()

    def log_message(self, *_):
        pass
