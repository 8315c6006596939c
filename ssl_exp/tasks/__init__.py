"""A thin file for each value of `task`, with a `main` that takes the request."""

import importlib
from typing import Any

from ssl_exp.config.request import Request


def perform(request: Request) -> Any:
    return importlib.import_module(f"{__name__}.{request.common('task')}").main(request)
