"""The far side of OpenAI's Batch API, on loopback."""

import json
import random
from email import message_from_bytes
from urllib.parse import parse_qs, urlsplit

from tests.support.chat_server import ChatServer, completion, error


class BatchServer(ChatServer):
    """A batch stays as it is until `end` or `play` moves it on. `billed` holds the bodies that
    were answered in batches. `around(step, reply)` sees each call of this API, and may make it.
    """

    def __init__(self):
        super().__init__()
        self.files, self.batches, self.billed = {}, {}, []
        self.around = lambda step, reply: reply()

    def lines(self, batch):
        return [json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]

    def end(self, state="completed", answered=None, code=None):
        """End the open batches. Only their first `answered` lines get to the model."""
        for batch in [each for each in self.batches.values() if "ended" not in each]:
            results = {"output_file_id": [], "error_file_id": []}
            for number, line in enumerate([] if code else self.lines(batch)):
                result = {"custom_id": line["custom_id"], "response": None, "error": None}
                if answered is not None and number >= answered:
                    result["error"] = {"code": f"batch_{state}", "message": "It was not run."}
                elif isinstance(reply := self.respond(line["body"]), tuple):
                    result["response"] = {"status_code": reply[0], "body": reply[1]}
                else:
                    result["response"] = {"status_code": 200, "body": completion(reply)}
                    self.billed.append(line["body"])
                is_answer = (result["response"] or {}).get("status_code") == 200
                results["output_file_id" if is_answer else "error_file_id"].append(result)
            for field, rows in results.items():
                random.Random(0).shuffle(rows)
                batch[field] = self._keep("\n".join(map(json.dumps, rows))) if rows else None
            errors = {"data": [{"code": code, "message": "Refused."}]} if code else None
            batch.update(status=state, errors=errors, ended=True)

    def play(self, *states):
        """Each look at a batch finds it in the next of these states, and then completed."""
        waiting = list(states)

        def around(step, reply):
            if step == "retrieve" and waiting:
                state = waiting.pop(0)
                for batch in self.batches.values():
                    batch["status"] = batch["status"] if "ended" in batch else state
            elif step == "retrieve":
                self.end()
            return reply()

        self.around = around

    def route(self, method, path, headers, content):
        address = urlsplit(path)
        match method, address.path.split("/")[2:]:
            case "POST", ["files"]:
                return self.around("upload", lambda: self._upload(headers, content))
            case "POST", ["batches"]:
                return self.around("create", lambda: self._create(json.loads(content)))
            case "GET", ["batches"]:
                return self.around("list", lambda: self._page(parse_qs(address.query)))
            case "GET", ["batches", name] if name in self.batches:
                return self.around("retrieve", lambda: (200, self.batches[name]))
            case "POST", ["batches", name, "cancel"]:
                self.batches[name]["status"] = "cancelling"
                return 200, self.batches[name]
            case "GET", ["files", name, "content"]:
                return self.around("download", lambda: (200, self.files[name].encode()))
        return super().route(method, path, headers, content)

    def _keep(self, text):
        self.files[name := f"file-{len(self.files)}"] = text
        return name

    def _upload(self, headers, content):
        form = message_from_bytes(f"Content-Type: {headers['Content-Type']}\n\n".encode() + content)
        parts = {
            part.get_param("name", header="content-disposition"): part.get_payload()
            for part in form.get_payload()
        }
        if parts["purpose"] != "batch":
            return error(400, "Wrong purpose.")
        return 200, {"id": self._keep(parts["file"]), "object": "file"}

    def _create(self, body):
        names = [line["custom_id"] for line in self.lines(body)]
        if len(set(names)) < len(names) or body["endpoint"] != "/v1/chat/completions":
            return error(400, "Not a valid batch.")
        name = f"batch_{len(self.batches)}"
        self.batches[name] = body | {"id": name, "object": "batch", "status": "validating"}
        return 200, self.batches[name]

    def _page(self, query):
        """One a page, after a batch of someone else's."""
        listed = [{"id": "other", "metadata": None}, *reversed(self.batches.values())]
        start = (
            [each["id"] for each in listed].index(query["after"][0]) + 1 if "after" in query else 0
        )
        return 200, {"data": listed[start : start + 1], "has_more": start + 1 < len(listed)}
