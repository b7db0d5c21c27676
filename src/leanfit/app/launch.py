"""Start the app, or find the one that is running, and open it in the browser."""

import os
import signal
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from html import escape
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from leanfit.app.choices import TABLE
from leanfit.app.guard import HOST
from leanfit.app.store import Store
from leanfit.app.supervisor import Supervisor
from leanfit.errors import InputError
from leanfit.files import write_file

# While the app runs, it keeps these files beside the studies.
_LOCK = "app.lock"
_ADDRESS = "app-address.txt"  # A second start finds the first by this.
_OPENER = "app-open.html"  # This page leads the browser to the address.
_START_SECONDS = 120  # The first start on a slow laptop takes this long at most.


def launch(
    file: str | None,
    folder: str | None,
    port: int,
    *,
    open_browser: bool,
    say: Callable[[str], None],
) -> None:
    """Serve until the user quits. If the app already serves this folder, only open it."""
    os.umask(0o077)  # Only the user may read what the app and its worker write.
    store = Store(_make_folder(folder))
    first_page = "" if file is None else _begin_study(store, Path(file).expanduser())

    def show(home: str) -> None:
        address = home + first_page
        say(f"leanfit is at {address}\nStudies are kept in {store.folder}")
        if open_browser:
            _open_in_browser(address, store.folder / _OPENER)

    lock = FileLock(store.folder / _LOCK, mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        show(_address_of_first(store.folder))
        return
    supervisor = Supervisor()
    try:
        (store.folder / _ADDRESS).unlink(missing_ok=True)  # A killed app has left its own.
        supervisor.warm()
        _serve(store, supervisor, port, show)
    finally:
        supervisor.close()
        for name in (_ADDRESS, _OPENER):
            (store.folder / name).unlink(missing_ok=True)
        lock.release()


def _serve(store: Store, supervisor: Supervisor, port: int, show: Callable[[str], None]) -> None:
    """Serve until the user quits, and call `show` with the address once it answers."""
    # These are imported only now, so that the worker has been loading its own libraries meanwhile.
    from cheroot.wsgi import Server

    from leanfit.app.site import build_site

    quitting = threading.Event()
    guard = build_site(store, supervisor, quitting)
    server = Server((HOST, port), guard, request_queue_size=64, shutdown_timeout=1)
    # To keep a connection open, the server would read the whole body of a refused request.
    server.keep_alive_conn_limit = 0
    try:
        server.prepare()
    except OSError:
        raise InputError(
            f"Port {port} cannot be used. Name another, or none for any free one.", about=["port"]
        ) from None
    try:
        threading.Thread(target=server.serve, daemon=True).start()
        signal.signal(signal.SIGTERM, lambda *_: quitting.set())
        home = f"http://{HOST}:{server.bind_addr[1]}/{guard.token}/"
        write_file(store.folder / _ADDRESS, home.encode())
        show(home)
        with suppress(KeyboardInterrupt):
            while not quitting.wait(0.5):  # On Windows, Ctrl-C cannot end an endless wait.
                pass
    finally:
        server.stop()


def _make_folder(given: str | None) -> Path:
    """Make the folder of studies. The default is in local data, which no cloud service copies."""
    default = user_data_path("leanfit", appauthor=False, roaming=False) / "studies"
    folder = Path(given or default).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / _LOCK).touch()
    except OSError as error:
        message = f"Studies cannot be kept in {folder}: {error.strerror}. Name another folder."
        raise InputError(message, about=["folder"]) from None
    return folder


def _begin_study(store: Store, file: Path) -> str:
    """Begin a study of this file, and return the address of its first page."""
    from leanfit.data.reading.source import open_file  # This is slow to import.

    open_file(str(file)).close()  # This says why, if it cannot be read or is past the limits.
    study = store.new()
    with file.open("rb") as stream:
        study.choices.files[TABLE] = study.keep(file.name, stream)
    store.save(study)
    return f"study/{study.id}/table"


def _address_of_first(folder: Path) -> str:
    """Return the address of the app that already serves this folder, once it has written it."""
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError):
            return (folder / _ADDRESS).read_text(encoding="utf-8")
        time.sleep(0.1)
    raise InputError(f"Another leanfit uses {folder}, and does not answer. End it, and try again.")


def _open_in_browser(address: str, opener: Path) -> None:
    """Open the address through a private file, since other users can read a command line."""
    link = escape(address)
    page = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>leanfit</title>'
        f'<meta http-equiv="refresh" content="0; url={link}"><a href="{link}">Open leanfit</a>'
    )
    write_file(opener, page.encode())
    webbrowser.open(opener.as_uri())
