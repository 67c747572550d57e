"""The FAKE API's files and batches, as OpenAI's Batch guide describes them."""

import json
import random
import time
from email.parser import BytesParser

from support.fake_openai import Http, error, prompt_of

_PAGE = 2


class FakeBatches:
    """Adds itself to `fake`. A batch runs when it is looked up for the second time, unless `held`.

    `after_create(batch)` may give an Http or DROP in place of the reply. The next batches to run each take a
    figure from `expire_after`, and expire after that many requests.
    """

    def __init__(self, fake, queue_tokens=10**9, most_bytes=200_000_000, after_create=None):
        self.fake, self.queue_tokens, self.most_bytes = fake, queue_tokens, most_bytes
        self.after_create = after_create
        self.held = False
        self.expire_after = []
        self.files, self.batches, self.inputs = {}, {}, {}
        self._file_count = 0
        self.looked_up = set()
        fake.routes |= {
            ("POST", "/v1/files"): self._upload,
            ("GET", r"/v1/files/(\w+)/content"): lambda match, *_: self._found(self.files, match[1]),
            ("DELETE", r"/v1/files/(\w+)"): self._delete,
            ("POST", "/v1/batches"): self._create,
            ("GET", r"/v1/batches\?limit=\d+(?:&after=(\w+))?"): self._list,
            ("GET", r"/v1/batches/(\w+)"): self._look_up,
        }

    def finish(self, batch, ending="expired"):
        lines = self.inputs[batch["id"]]
        finished = self.expire_after.pop(0) if self.expire_after else len(lines)
        outputs, errors = [], []
        for number, line in enumerate(random.Random(1).sample(lines, len(lines))):
            result = {"id": f"req_{number}", "custom_id": line["custom_id"], "response": None, "error": None}
            if number < finished:
                reply = self.fake.complete(line["body"], {}, batch=True)
                result["response"] = {"status_code": reply.status, "body": reply.body}
            else:
                result["error"] = {"code": f"batch_{ending}", "message": "This request was not executed."}
            (outputs if number < finished and reply.status == 200 else errors).append(result)
        batch["status"] = "completed" if finished >= len(lines) else ending
        batch["request_counts"] = {"total": len(lines), "completed": len(outputs), "failed": len(errors)}
        for name, results in (("output_file_id", outputs), ("error_file_id", errors)):
            content = "".join(json.dumps(result, ensure_ascii=False) + "\n" for result in results)
            batch[name] = self._store(content.encode()) if results else None

    def _store(self, content):
        self._file_count += 1
        self.files[f"file_{self._file_count}"] = content
        return f"file_{self._file_count}"

    @staticmethod
    def _found(things, name):
        return Http(200, things[name]) if name in things else error(404, f"No such object: {name}")

    def _upload(self, _, body, headers):
        form = BytesParser().parsebytes(f"content-type: {headers['content-type']}\r\n\r\n".encode() + body)
        fields = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        if fields["purpose"] != b"batch" or len(fields["file"]) > self.most_bytes:
            return error(400, "The file is too large, or not for a batch.")
        return Http(200, {"id": self._store(fields["file"])})

    def _delete(self, match, *_):
        return Http(200, {"deleted": self.files.pop(match[1], None) is not None})

    def _create(self, _, body, headers):
        asked = json.loads(body)
        lines = [json.loads(line) for line in self.files[asked["input_file_id"]].split(b"\n") if line]
        assert asked["completion_window"] == "24h"
        assert len({line["custom_id"] for line in lines}) == len(lines)
        assert {(line["method"], line["url"]) for line in lines} == {("POST", asked["endpoint"])}
        batch = asked | {
            "id": f"batch_{len(self.batches)}",
            "status": "in_progress",
            "created_at": time.time(),
        }
        batch["tokens"] = sum(self.fake.billing.count(prompt_of(line["body"])) for line in lines)
        self.batches[batch["id"]], self.inputs[batch["id"]] = batch, lines
        queued = sum(other["tokens"] for other in self.batches.values() if other["status"] == "in_progress")
        if queued > self.queue_tokens:
            problem = {"code": "token_limit_exceeded", "message": "Enqueued token limit reached."}
            batch |= {"status": "failed", "errors": {"data": [problem]}}
        return (self.after_create and self.after_create(batch)) or Http(200, batch | {"status": "validating"})

    def _list(self, match, *_):
        newest_first = list(reversed(self.batches))
        start = newest_first.index(match[1]) + 1 if match[1] else 0
        page = [self.batches[name] for name in newest_first[start : start + _PAGE]]
        return Http(200, {"data": page, "has_more": start + _PAGE < len(newest_first)})

    def _look_up(self, match, *_):
        batch = self.batches.get(match[1])
        if batch and batch["status"] == "in_progress" and match[1] in self.looked_up and not self.held:
            self.finish(batch)
        self.looked_up.add(match[1])
        return self._found(self.batches, match[1])
