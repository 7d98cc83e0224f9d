"""The program's entry point. A command lives for a moment, so its memory is never collected."""

import atexit
import gc
import os
import sys

from releasefeed.cli.runtime import configure_runtime


def main() -> None:
    gc.disable()
    configure_runtime()
    code = 2
    # Registered first, it runs after all other clean-up. Output is flushed as it is written.
    atexit.register(lambda: os._exit(code))
    from releasefeed.cli.main import run_command

    code = run_command(sys.argv[1:])
    sys.exit(code)


if __name__ == "__main__":
    main()
