"""The app as its command starts it, and a client that sends what a browser's forms would."""

import html
import http.client
import io
import re
import subprocess
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

import psutil
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

from tests.command import LEANFIT

QUICK = {"repeats": "1", "jobs": "1"}


def until(condition, seconds=180):
    """Wait until the condition returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.1)
    return found


def have_ended(processes):
    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))


@dataclass
class Reply:
    """The server's answer to a request for `path`."""

    status: int
    headers: http.client.HTTPMessage
    body: bytes
    path: str

    @property
    def html(self):
        return self.body.decode()

    @property
    def text(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.html)).split())

    @property
    def study(self):
        return re.search(r"/study/([^/]+)/", self.path)[1]

    def button(self, name, label):
        """Return what the button whose value holds this label would send."""
        values = map(html.unescape, re.findall(rf'name="{name}" value="([^"]*)"', self.html))
        return {name: next(value for value in values if label in value)}


class Server:
    """A running app, which ends with the `with` block."""

    def __init__(self, folder, *arguments, env=None):
        self.folder = folder
        command = [*LEANFIT, "app", "--folder", str(folder), *(arguments or ["--no-browser"])]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env)
        self.listen_at(self.process.stdout.readline().split()[-1])

    def listen_at(self, printed):
        self.printed = printed
        address = urlsplit(self.printed)
        self.port, self.token = address.port, address.path.split("/")[1]
        self.origin = f"http://127.0.0.1:{self.port}"
        self.home = f"{self.origin}/{self.token}/"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.terminate()

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def send(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=180)
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read(), path)

    def get(self, path):
        """Follow redirects, and wait for a page that is not ready."""
        path = path if path.startswith("/") else f"/{self.token}/{path}"
        while (reply := self.send("GET", path)).status in (202, 303):
            path = reply.headers.get("Location", path).partition("#")[0]
        return reply

    def post(self, path, values=None, **files):
        """Send a form, whose files are pairs of a name and bytes, and follow its redirect."""
        values = MultiDict(values or {})
        for name, (file_name, content) in files.items():
            values[name] = FileStorage(io.BytesIO(content), file_name)
        boundary, body = encode_multipart(values)
        kind = f'multipart/form-data; boundary="{boundary}"'
        headers = {"Origin": self.origin, "Content-Type": kind}
        reply = self.send("POST", f"/{self.token}/{path}", body, headers)
        return (
            self.get(reply.headers["Location"].partition("#")[0]) if reply.status == 303 else reply
        )

    def fill(self, study, step, go, **fields):
        """Fill in these fields of a step, and press the button that leads to the step `go`."""
        return self.post(f"study/{study}/{step}", {"field": list(fields), "go": go, **fields})

    def asked(self, table, target, name="table.csv"):
        """Begin a study of this frame, and take it as far as its check."""
        study = self.post("new", table=(name, table.to_csv(index=False).encode())).study
        self.fill(study, "question", "check", target=target)
        return study

    def finished(self, study):
        """Wait until the study has its result."""
        until(lambda: b"ended" in self.get(f"study/{study}/progress").body)
        page = self.get(f"study/{study}/")
        assert page.path.endswith("/result"), page.text
        return study
