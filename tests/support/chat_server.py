"""The far side of an OpenAI-compatible API, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def choice(text, logprob=None, finish_reason="stop", **message):
    tokens = [{"token": text, "logprob": logprob, "bytes": None, "top_logprobs": []}]
    return {
        "message": {"role": "assistant", "content": text, **message},
        "logprobs": None if logprob is None else {"content": tokens},
        "finish_reason": finish_reason,
    }


def completion(choices):
    return {
        "id": "reply",
        "object": "chat.completion",
        "created": 0,
        "model": "stand-in",
        "choices": [each | {"index": index} for index, each in enumerate(choices)],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10 * len(choices)},
    }


class ChatServer(ThreadingHTTPServer):
    """`respond(body)` returns a list of choices, or `(status, JSON[, headers])`."""

    request_queue_size = 256

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def entry(self, name):
        return f'[models.{name}]\nbackend = "openai"\nmodel = "{name}"\nbase_url = "{self.url}"\n'

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        reply = self.server.respond(body)
        status, payload, *headers = reply if isinstance(reply, tuple) else (200, completion(reply))
        data = json.dumps(payload).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **dict(*headers)}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
