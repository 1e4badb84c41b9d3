"""The `faregate` command, kept on loopback: any attempt to reach further is stopped, and written to a file."""

import sys
from pathlib import Path

from dashboard.cli import main

log = Path(sys.argv.pop(1))


def keep_on_loopback(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        with log.open("a") as file:
            print(event, host, file=file)
        raise PermissionError(host)


sys.addaudithook(keep_on_loopback)
main()
