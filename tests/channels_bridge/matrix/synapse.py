"""A real Synapse. It runs in a network namespace with no way out, and listens on a Unix socket alone."""

import contextlib
import hmac
import itertools
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from threading import Thread

import httpx

from tests.conftest import missing, require
from tests.harness import wait_for
from tests.integrations.offline import unshare

SERVER_NAME, PASSWORD = "localhost", "una contraseña"
UNLIMITED = {"per_second": 1000, "burst_count": 1000}


class Synapse:
    def __init__(self):
        program = os.environ.get("TESTS_SYNAPSE") or missing("Synapse (see .ci/synapse.sh)")
        require("unshare")
        # A socket's path must be short.
        self._folder = Path(tempfile.mkdtemp(prefix="synapse"))
        self.socket = str(self._folder / "socket")
        self._secret, self._numbers = secrets.token_hex(), itertools.count(1)
        (self._folder / "signing.key").write_text(f"ed25519 a {secrets.token_hex(22)[:43]}\n")
        (config := self._folder / "config.yaml").write_text(json.dumps(self._config()))
        log = self._folder / "log"
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [shutil.which("unshare"), *unshare()[1:], program, "-c", config],
                env={"HOME": str(self._folder)},
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._http = httpx.Client(
            base_url="http://localhost",
            headers={"X-Forwarded-For": "127.0.0.1"},
            transport=httpx.HTTPTransport(uds=self.socket),
            timeout=60,
        )
        try:
            wait_for(lambda: os.path.exists(self.socket) or self._process.poll() is not None, 150)
            assert self._process.poll() is None, log.read_text()
            self._admin = self.register("admin", admin=True, throttled=True)
        except BaseException:
            self.close()
            raise

    def _config(self):
        """The limit on messages is left at its default."""
        return {
            "server_name": SERVER_NAME,
            "listeners": [{"path": self.socket, "type": "http", "resources": [{"names": ["client"]}]}],
            "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
            "media_store_path": str(self._folder / "media"),
            "signing_key_path": str(self._folder / "signing.key"),
            "registration_shared_secret": self._secret,
            "macaroon_secret_key": self._secret,
            "bcrypt_rounds": 4,
            "report_stats": False,
            "trusted_key_servers": [],
            "federation_domain_whitelist": [],
            "send_federation": False,
            "presence": {"enabled": False},
            "rc_login": {"address": UNLIMITED, "account": UNLIMITED},
            "rc_invites": {"per_user": UNLIMITED},
        }

    def close(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)

    def request(self, method, path, token="", **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        path = path if path.startswith("/") else f"/_matrix/client/v3/{path}"
        return self._http.request(method, path, headers=headers, **options)

    def register(self, name, admin=False, throttled=False):
        path, user = "/_synapse/admin/v1/register", f"user{next(self._numbers)}"
        nonce = self.request("GET", path).json()["nonce"]
        signed = "\0".join((nonce, user, PASSWORD, "admin" if admin else "notadmin"))
        mac = hmac.new(self._secret.encode(), signed.encode(), "sha1").hexdigest()
        values = {"nonce": nonce, "username": user, "password": PASSWORD, "admin": admin, "mac": mac}
        made = self.request("POST", path, json=values | {"displayname": name}).raise_for_status().json()
        account = User(self, made["user_id"], made["access_token"])
        if not throttled:
            self._admin.call("POST", f"/_synapse/admin/v1/users/{account.id}/override_ratelimit")
        return account


class User:
    def __init__(self, synapse, user_id, token):
        self.synapse, self.id, self.token = synapse, user_id, token

    def call(self, method, path, values=None, **options):
        body = {} if method == "GET" or "content" in options else {"json": values or {}}
        return self.synapse.request(method, path, self.token, **body, **options).raise_for_status().json()


class Cable:
    """From a port on loopback to the homeserver, for JMAX alone, so that a test can cut it."""

    def __init__(self, path):
        self._path, self._open = path, set()
        self.is_cut = self.loses_next_receipt = False
        self.long_polls = self.next_receipt_delay = 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.is_cut = True
        _hang_up(*self._open)

    def close(self):
        self.cut()
        _hang_up(self._listener)

    def _accept(self):
        with contextlib.suppress(OSError), self._listener:
            while True:
                Thread(target=self._carry, args=(self._listener.accept()[0],), daemon=True).start()

    def _carry(self, near):
        loses_answer, delay = False, 0

        def carry_answers():
            nonlocal delay
            with contextlib.suppress(OSError):
                while (data := far.recv(65536)) and not loses_answer:
                    time.sleep(delay)
                    delay = 0
                    near.sendall(data)
            _hang_up(near)

        with contextlib.suppress(OSError), near, socket.socket(socket.AF_UNIX) as far:
            self._open.add(near)
            far.connect(self._path)
            Thread(target=carry_answers, daemon=True).start()
            while not self.is_cut and (data := near.recv(65536)):
                self.long_polls += b"/sync?" in data and b"timeout=" in data
                if b"/send/m.room.message/" in data:
                    self.loses_next_receipt, loses_answer = False, self.loses_next_receipt
                    self.next_receipt_delay, delay = 0, self.next_receipt_delay
                # On a Unix socket, Synapse counts on a reverse proxy to say who is calling.
                far.sendall(data.replace(b" HTTP/1.1\r\n", b" HTTP/1.1\r\nX-Forwarded-For: 127.0.0.1\r\n", 1))
            _hang_up(far)
        self._open.discard(near)


def _hang_up(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
