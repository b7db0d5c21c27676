"""The real programs that the exports run in."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.needs import absent


@pytest.fixture(scope="session")
def program():
    """Give a function that finds a program. Without it, a test is skipped, or fails in CI."""

    def find(name, *folders):
        path = os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")])
        found = shutil.which(name, path=path)
        if found is None:
            absent(f"{name} is not installed")
        return found

    return find


@pytest.fixture(scope="session")
def postgres(program):
    """Start a PostgreSQL server that listens only on a socket in a private folder, and connect."""
    import psycopg

    pg_ctl = program("pg_ctl", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
    if os.name == "nt":
        pytest.skip("this server needs a Unix socket")
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            command = [pg_ctl, "--silent", "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, timeout=120)

        control("initdb", "-o", "--no-sync -A trust -U test -E UTF8 --no-locale")
        options = f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off"
        control("start", "-l", f"{folder}/log", "-o", options)
        try:
            address = {"host": folder, "port": 5432, "user": "test", "dbname": "postgres"}
            with psycopg.connect(**address, autocommit=True) as connection:
                yield connection
        finally:
            control("stop", "-m", "immediate")


@pytest.fixture(scope="session")
def mariadb(program):
    """Start MariaDB in the same way. Its default collation ignores case and accents."""
    import pymysql

    server, install = program("mariadbd", "/usr/sbin"), program("mariadb-install-db")
    if os.name == "nt":
        pytest.skip("this server needs a Unix socket")
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=4M"]
        options += ["--user=root"] if os.geteuid() == 0 else []
        subprocess.run([install, *options], check=True, capture_output=True, timeout=120)
        socket = Path(folder, "socket")
        options += [f"--socket={socket}", "--skip-networking", "--skip-grant-tables"]
        options += [f"--pid-file={folder}/pid", "--character-set-server=utf8mb4"]
        with subprocess.Popen([server, *options], stderr=subprocess.DEVNULL) as process:
            try:
                deadline = time.monotonic() + 120
                while (
                    not socket.exists() and process.poll() is None and time.monotonic() < deadline
                ):
                    time.sleep(0.05)
                address = {"unix_socket": str(socket), "user": "root", "database": "test"}
                with pymysql.connect(**address, autocommit=True) as connection:
                    connection.cursor().execute("ALTER DATABASE test CHARACTER SET utf8mb4")
                    connection.select_db("test")
                    yield connection
            finally:
                process.kill()
