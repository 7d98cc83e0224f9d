"""The program's entry point. A command lives for a moment, so the collector is off from the start."""

import gc
import os
import sys

from releasefeed.cli.allocator import configure_allocator

# After each read or write of a socket, a thread waits this long for every other one that is computing.
_THREAD_TURN_SECONDS = 0.001


def main() -> None:
    gc.disable()
    configure_allocator()
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Looking for them reads every package's metadata.
    from releasefeed.cli.main import run_command

    code = run_command(sys.argv[1:])
    gc.freeze()  # Or the interpreter would go through every object once more as it ends.
    sys.exit(code)


if __name__ == "__main__":
    main()
