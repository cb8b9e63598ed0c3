"""A real web server, to stand in for a reputation API."""

from pathlib import Path

from .daemon import Daemon, find_program
from .net import address, free_port, is_listening


class Nginx(Daemon):
    """server goes into the server block, http into the block around it, and listen after the
    address ("ssl http2"). Requests are logged in the file "access" in the folder."""

    def __init__(self, server: str, http: str = "", listen: str = "") -> None:
        self.port = free_port()
        self.address = address(self.port)
        self._server, self._http, self._listen = server, http, listen

    def requests(self) -> list[str]:
        return (self.folder / "access").read_text().splitlines()

    def prepare(self) -> list[str | Path]:
        buffers = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        settings = self.write(
            "nginx.conf",
            f"""daemon off;
                pid pid;
                events {{ worker_connections 1000; }}
                http {{
                    {" ".join(f"{name}_temp_path {name};" for name in buffers)}
                    access_log access;
                    default_type application/json;
                    {self._http}
                    server {{
                        listen {self.address} {self._listen};
                        {self._server}
                    }}
                }}
            """,
        )
        return [find_program("nginx"), "-p", self.folder, "-e", "stderr", "-c", settings]

    def is_ready(self) -> bool:
        return is_listening(self.port)
