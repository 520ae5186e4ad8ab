"""The `uaproof` command."""

import gc
import sys
from contextlib import suppress

from uaproof.errors import InvalidInput
from uaproof.run.pool import warm_up

INTERRUPTED = 130


def main() -> None:
    try:
        _start()
    except KeyboardInterrupt:  # while the commands load
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # or Python searches all the modules for garbage on its way out


def _start() -> None:
    # The first worker loads the kernel while this process loads click and reads the claims.
    if sys.argv[1:2] in (["check"], ["explain"], ["verify"], ["find"], ["report"]):
        with suppress(InvalidInput):  # a bad setting is reported when the worker is needed
            warm_up()
    from uaproof.cli.commands import run

    run()
