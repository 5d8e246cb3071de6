"""A real S3 server on loopback, for the sync benchmark and tests."""

import json
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path

BUCKET = "fleet"
START_SECONDS = 120
_SERVERS = ("master", "volume", "filer", "s3")


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def seaweed(program: str, folder: Path) -> Iterator[dict[str, str]]:
    """Run SeaweedFS with one empty bucket. Yields the environment variables that lead to it."""
    folder.mkdir(parents=True, exist_ok=True)
    key, secret = secrets.token_hex(8), secrets.token_hex(16)
    user = {"name": "fleet", "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}), encoding="utf-8")
    flags = [f"{server}.port{kind}" for server in _SERVERS for kind in ("", ".grpc")]
    ports = dict(zip(flags, _free_ports(len(flags)), strict=True))
    command = [
        *(program, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
        *("-master.volumeSizeLimitMB=256", "-volume.max=30", "-s3", "-s3.port.iceberg=0", "-s3.config=s3.json"),
        *("-master.peers=none", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *(f"-{flag}={port}" for flag, port in ports.items()),
    ]
    environment = {
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": key,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_REGION": "us-east-1",
    }
    with (folder / "log.txt").open("wb") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _is_ready(ports["filer.port"], ports["s3.port"]):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"SeaweedFS did not start. See {folder / 'log.txt'}.")
            time.sleep(0.2)
        yield environment
    finally:
        # It takes half a minute to stop by itself, and its data is not wanted.
        server.kill()
        server.wait()
        for name in _SERVERS:
            Path(f"/tmp/seaweedfs-{name}-grpc-{ports[f'{name}.port.grpc']}.sock").unlink(missing_ok=True)


def _is_ready(filer_port: int, s3_port: int) -> bool:
    """A bucket is a folder to the filer, which needs no signed request to make one."""
    return (
        _status(filer_port, "POST", f"/buckets/{BUCKET}/") in (201, 409) and _status(s3_port, "GET", "/status") == 200
    )


def _status(port: int, method: str, path: str) -> int:
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request(method, path)
        return connection.getresponse().status
    except (OSError, HTTPException):
        return 0
    finally:
        connection.close()
