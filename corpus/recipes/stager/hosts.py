"""The hosts that a job talks to: loopback servers that behave or misbehave on request."""

import contextlib
import re
import socket
import ssl
import struct
import subprocess
import threading
import time
from http import HTTPStatus
from pathlib import Path

from .job import HOME

TRUSTED_CERTIFICATES = Path("/run/trusted.pem")
BEHAVIOUR = re.compile(
    r"(ok|unresolved|closed|blackhole|stall|reset|hangup|truncate|tls|tls-expired|[45]\d\d)"
    r"(?:\*(\d+))?"
)
DEFAULT_BODY = b'{"status": "ok", "items": []}\n'


def addresses_of(hosts: dict[str, str]) -> dict[str, str]:
    return {
        host: f"127.0.1.{number}"
        for number, host in enumerate(hosts, start=10)
        if hosts[host] != "unresolved"
    }


def tls_context(host: str, days: int) -> ssl.SSLContext:
    key, certificate = f"/run/{host}.key", Path(f"/run/{host}.pem")
    subprocess.run(
        f"openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {key}"
        f" -subj /CN={host} -addext subjectAltName=DNS:{host} | openssl x509 -req -key {key}"
        f" -days {days} -copy_extensions copy -out {certificate}",
        shell=True,
        check=True,
        capture_output=True,
    )
    with TRUSTED_CERTIFICATES.open("ab") as trusted:
        trusted.write(certificate.read_bytes())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


def read_request(connection: socket.socket) -> str:
    """Consumes one request and returns its path."""
    with connection.makefile("rb") as stream:
        path = stream.readline().split()[1].decode().partition("?")[0]
        length = 0
        while header := stream.readline().strip().lower():
            if header.startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
        stream.read(length)
    return path


def reply(host: str, path: str, behaviour: str) -> bytes:
    """Serves ~/srv/HOST where the job made that folder, and a stock answer elsewhere."""
    status, body, kind = HTTPStatus.OK, DEFAULT_BODY, ""
    folder = Path(HOME, "srv", host)
    file = folder / path.lstrip("/")
    if behaviour.isdigit():
        status = HTTPStatus(int(behaviour))
        body = f"{status.phrase}\n".encode()
    elif file.is_dir():
        links = [f'<a href="{each.name}">{each.name}</a>\n' for each in sorted(file.iterdir())]
        body, kind = "".join(["<!DOCTYPE html>\n", *links]).encode(), "Content-Type: text/html\r\n"
    elif folder.exists():
        status, body = (status, file.read_bytes()) if file.is_file() else (HTTPStatus(404), b"")
    head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Length: {len(body)}\r\n"
    sent = body[: len(body) // 2] if behaviour == "truncate" else body
    return f"{head}{kind}Connection: close\r\n\r\n".encode() + sent


def answer(peer: socket.socket, host: str, behaviour: str, tls: ssl.SSLContext | None) -> None:
    with contextlib.suppress(OSError, IndexError), peer:
        if behaviour == "stall":
            time.sleep(3600)
        with tls.wrap_socket(peer, server_side=True) if tls else peer as connection:
            if behaviour == "reset":
                connection.recv(65536)
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            elif behaviour == "hangup":
                connection.recv(65536)
            else:
                connection.sendall(reply(host, read_request(connection), behaviour))


def accept(listener: socket.socket, host: str, wish: str, tls: ssl.SSLContext | None) -> None:
    behaviour, _, times = wish.partition("*")
    served = 0
    while True:
        peer, _ = listener.accept()
        now = "ok" if times and served >= int(times) else behaviour
        threading.Thread(target=answer, args=(peer, host, now, tls), daemon=True).start()
        served += 1


def serve(hosts: dict[str, str]) -> list[socket.socket]:
    """Starts every host on ports 80 and 443. The sockets must be kept for the job's life."""
    TRUSTED_CERTIFICATES.touch()
    sockets = []
    for host, address in addresses_of(hosts).items():
        wish = hosts[host]
        if not BEHAVIOUR.fullmatch(wish):
            raise SystemExit(f"error: {host}: '{wish}' does not match {BEHAVIOUR.pattern}")
        if wish == "closed":
            continue
        tls = tls_context(host, 30 if wish == "tls" else -1) if wish.startswith("tls") else None
        for port in (80, 443):
            listener = socket.create_server(
                (address, port), backlog=0 if wish == "blackhole" else 64
            )
            sockets.append(listener)
            if wish == "blackhole":
                # With its one-place queue taken, the kernel drops every later SYN.
                sockets.append(socket.create_connection((address, port)))
            else:
                arguments = (listener, host, wish, tls if port == 443 else None)
                threading.Thread(target=accept, args=arguments, daemon=True).start()
    return sockets
