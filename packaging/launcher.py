"""The wheel's `skillbake` command: it starts the executable that lies beside this file."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "skillbake")
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl-C reaches the child too, which decides when to end.
        import signal
        import subprocess

        signal.signal(signal.SIGINT, lambda _signal, _frame: None)
        sys.exit(subprocess.call([program + ".exe", *sys.argv[1:]]))
    os.execv(program, ["skillbake", *sys.argv[1:]])


if __name__ == "__main__":
    main()
