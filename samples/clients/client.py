"""A client of `effc serve` that needs only Python 3.11, and a tour of the API.

Usage: EFFC_TOKEN=... EFFC_APPROVER_TOKEN=... python3 client.py URL
"""

import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Callable, Iterator
from typing import Any, TypedDict, cast

ATTEMPTS = 5
# The server answers a wait within WAIT seconds, and sends a stream something every ten.
WAIT, TIMEOUT = 30, 120


class Pending(TypedDict):
    id: str
    operation: str
    args: dict[str, object] | None


class Run(TypedDict):
    run_id: str
    status: str
    result: object
    output: str
    error: str | None
    pending: list[Pending]


class Refused(Exception):
    """The server did not carry out a request. A script that fails is not this, but a Run with another status."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Client:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url.rstrip("/"), token

    def submit(self, script: str, arguments: dict[str, object] | None = None, wait: int = 0) -> Run:
        """Queues a run. The key makes it safe to send the request again."""
        key = {"Idempotency-Key": str(uuid.uuid4())}
        return cast(Run, self.ask("POST", f"/v1/runs?wait={wait}", {"script": script, "input": arguments}, key))

    def run(self, script: str, arguments: dict[str, object] | None = None) -> Run:
        """Runs a script until it ends, or waits for a person."""
        run = self.submit(script, arguments, WAIT)
        return self.wait(run["run_id"]) if run["status"] in ("queued", "running") else run

    def wait(self, run_id: str) -> Run:
        while (run := self.ask("GET", f"/v1/runs/{run_id}?wait={WAIT}"))["status"] in ("queued", "running"):
            pass
        return cast(Run, run)

    def follow(self, run_id: str, show: Callable[[str], object]) -> Run:
        """Passes on a run's output as it comes, and each part once, even if the connection breaks."""
        offset = "0"
        while True:
            with self.open("GET", f"/v1/runs/{run_id}/output", None, {"Last-Event-ID": offset}) as stream:
                for event in events(stream):
                    offset, data = event["id"], json.loads(event["data"])
                    if event["event"] == "end":
                        return cast(Run, data)
                    if event["event"] == "error":
                        raise Refused(stream.status, data["code"], data["error"])
                    show(data["text"])
            time.sleep(1)

    def pending(self) -> list[Pending]:
        return cast(list[Pending], self.ask("GET", "/v1/pending")["pending"])

    def approve(self, pending_id: str) -> None:
        self.ask("POST", f"/v1/pending/{pending_id}/approve")

    def ask(self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None) -> dict[str, Any]:
        with self.open(method, path, body, headers or {}) as response:
            return cast(dict[str, Any], json.load(response))

    def open(self, method: str, path: str, body: object, headers: dict[str, str]) -> http.client.HTTPResponse:
        """Tries again when the server says so, or cannot be reached."""
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json", **headers})
        request.method = method
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        attempt = 0
        while True:
            attempt += 1
            try:
                return cast(http.client.HTTPResponse, urllib.request.urlopen(request, timeout=TIMEOUT))
            except urllib.error.HTTPError as refusal:
                if "Retry-After" not in refusal.headers or attempt == ATTEMPTS:
                    reason = json.load(refusal)
                    raise Refused(refusal.code, reason["code"], reason["error"]) from None
                time.sleep(int(refusal.headers["Retry-After"]))
            except OSError:
                if attempt == ATTEMPTS:
                    raise
                time.sleep(attempt)


def events(stream: http.client.HTTPResponse) -> Iterator[dict[str, str]]:
    """Reads the server's events, whose fields have one line each, until the stream ends or breaks."""
    event: dict[str, str] = {}
    try:
        for line in stream:
            if line == b"\n" and event:
                yield event
                event = {}
            elif line.endswith(b"\n") and b": " in line:
                name, value = line.decode().removesuffix("\n").split(": ", 1)
                event[name] = value
    except (OSError, http.client.HTTPException):
        return


def tour(url: str) -> None:
    client, approver = Client(url, os.environ["EFFC_TOKEN"]), Client(url, os.environ["EFFC_APPROVER_TOKEN"])

    print("result:", client.run("fun main(n: Int) = n + 1", {"n": 2**53})["result"])
    print("status:", client.run('mail.delete("everything")')["status"])

    run = client.submit('for (step in 1..2) println("step $step")\nmail.send("ana@example.com", "Done")')
    run = client.follow(run["run_id"], sys.stdout.write)
    try:
        client.approve(run["pending"][0]["id"])
    except Refused as refusal:
        print("its submitter:", refusal.code)
    for call in approver.pending():
        if call["id"] == run["pending"][0]["id"]:
            print("approving:", call["operation"])
            approver.approve(call["id"])
    print("status:", client.wait(run["run_id"])["status"])


if __name__ == "__main__":
    tour(sys.argv[1])
