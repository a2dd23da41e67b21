"""Running the command as a user does."""

import subprocess
import sys


def run(*arguments, cwd, stdin=None, env=None):
    command = [sys.executable, "-m", "etsbook", *map(str, arguments)]
    result = subprocess.run(
        command, cwd=cwd, input=stdin, env=env, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result
