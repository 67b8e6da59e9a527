"""The server as a child process.

It takes requests from the socket on descriptor 3, each after a length of eight bytes. Descriptor 4
must stay open: worker.cpp says why.
"""

from __future__ import annotations

import socket
import sys
import traceback

from .protocol import BAD_INPUT, FAILED, advice_to_install, text


def serve() -> None:
    host = socket.socket(fileno=3)
    try:
        from .server import Server
    except ImportError as missing:
        host.recv(4096)  # The host must be able to send its first request.
        host.sendall(BAD_INPUT + text(advice_to_install(missing, "gymnasium")))
        return
    server = Server()
    incoming = host.makefile("rb")
    # The host closes the socket when it has finished.
    while length := incoming.read(8):
        try:
            answer = server.answer(incoming.read(int.from_bytes(length, sys.byteorder)))
        except Exception as failure:
            where = traceback.extract_tb(failure.__traceback__)[-1]
            cause = f"{type(failure).__name__}: {failure}"
            answer = FAILED + text(f"{cause} ({where.filename}:{where.lineno})")
        host.sendall(answer)
    server.close()
