"""A stand-in for the Hugging Face Hub on loopback. It serves one folder as a default model."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MEGABYTE = 1 << 20


class Hub:
    def __init__(self, folder, repository="Systran/faster-whisper-small"):
        self.refusing = False
        # The connection ends half way through the weights, and the hub then refuses.
        self.dropping = False
        # The weights stop half way until this is set.
        self.go_on = threading.Event()
        hub = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *ignored):
                pass

            def do_HEAD(self):
                file = folder / self.path.rpartition("/")[2]
                found = self.path.startswith(f"/{repository}/resolve/") and file.is_file()
                self.send_response(403 if hub.refusing else 200 if found else 404)
                self.send_header("X-Repo-Commit", "a" * 40)
                self.send_header("ETag", hashlib.sha256(file.name.encode()).hexdigest())
                self.send_header(
                    "Content-Length", str(file.stat().st_size if found and not hub.refusing else 0)
                )
                if not found and not hub.refusing:
                    self.send_header("X-Error-Code", "EntryNotFound")
                self.end_headers()
                return file if found and not hub.refusing else None

            def do_GET(self):
                if file := self.do_HEAD():
                    with file.open("rb") as content:
                        for _ in range(file.stat().st_size // 2 // MEGABYTE):
                            self.wfile.write(content.read(MEGABYTE))
                        if file.stem == "model" and hub.dropping:
                            hub.refusing = True
                            return
                        if file.stem == "model":
                            hub.go_on.wait(120)
                        shutil.copyfileobj(content, self.wfile)

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.go_on.set()
        self._http.shutdown()
        self._http.server_close()
