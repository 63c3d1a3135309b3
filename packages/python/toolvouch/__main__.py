"""`python -m toolvouch`, for when the folder of scripts is not on PATH."""

import os
import signal
import subprocess
import sys

from toolvouch import binary_path

command = [str(binary_path()), *sys.argv[1:]]
if sys.platform == "win32":
    # Windows has no exec. The console gives Ctrl-C to the binary too, which then cleans up.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))
os.execv(command[0], command)
