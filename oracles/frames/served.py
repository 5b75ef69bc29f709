"""A web application whose requests say where they wait, for deployments_test.py."""

import time
from typing import Any

from reporting import park, tell


def wait(_: int) -> None:
    _ = tell(), time.sleep(300)  # type: ignore


def application(environment: dict[str, str], _: Any) -> None:
    """At /sleep, gevent parks the request. At /block, it holds its thread."""
    sorted([0], key=wait if environment["PATH_INFO"] == "/sleep" else park)  # type: ignore
