"""The program's entry point. A command lives for a moment, so the collector is off from the start."""

import gc
import sys

from releasefeed.cli.runtime import configure_runtime


def main() -> None:
    gc.disable()
    configure_runtime()
    from releasefeed.cli.main import run_command

    code = run_command(sys.argv[1:])
    gc.freeze()  # Or the interpreter would go through every object once more as it ends.
    sys.exit(code)


if __name__ == "__main__":
    main()
