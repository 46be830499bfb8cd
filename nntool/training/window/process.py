"""The trainer's end of the window that opens by itself.

The window is another process, so no toolkit, dead display or slow drawing can stop or delay a run, and it
answers clicks during a long epoch. A thread here serves its questions. The run itself never waits for it.
"""

import atexit
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any, Protocol

from nntool.plots.window.panel import STOP
from nntool.plots.window.program import LOOK, main
from nntool.plots.window.summary import Summary
from nntool.runtime.forking import in_child

_FILE_BACKENDS = ("agg", "cairo", "pdf", "pgf", "ps", "svg", "template")


class ShownRun(Protocol):
    """A run that a window can show."""

    def stop(self) -> None: ...

    def summary(self) -> Summary: ...

    def arguments(self, plot: str) -> tuple[Any, ...]: ...


def in_foreground() -> bool:
    """Tell whether this is the user's own thread, and not a worker's thread or process."""
    main_thread = threading.current_thread() is threading.main_thread()
    return main_thread and multiprocessing.current_process().name == "MainProcess"


def has_display() -> bool:
    """Tell whether a window could be seen and is wanted, without importing matplotlib."""
    if sys.platform in ("darwin", "win32"):
        screen = "SSH_CONNECTION" not in os.environ
    else:
        screen = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    # Reading the setting in the usual way would choose a backend.
    settings = getattr(sys.modules.get("matplotlib"), "rcParams", None)
    backend = os.environ.get("MPLBACKEND") if settings is None else dict.get(settings, "backend")
    # A frozen or embedding program would start a second copy of itself.
    is_python = "python" in os.path.basename(sys.executable or "").lower() and not hasattr(sys, "frozen")
    return screen and is_python and str(backend).lower() not in _FILE_BACKENDS


class WindowProcess:
    """At most one window process, which shows whichever run is its `source`."""

    source: ShownRun

    def __init__(self) -> None:
        self._process: Any = None
        self._openings = 0
        self._failed = False
        atexit.register(self.close)
        in_child(self._disown)

    def open(self) -> None:
        """Start the window, or reopen it. Once it has failed to appear, it is not tried again."""
        self._openings += 1
        if self._process is None and not self._failed:
            try:
                self._process = process = _start()
                threading.Thread(target=self._serve, args=(process,), name="nntraintool", daemon=True).start()
            except (OSError, RuntimeError):  # out of processes or threads
                self.close()
                self._failed = True

    def close(self) -> None:
        """End the window, and the plots that it opened."""
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            process.wait()

    def _serve(self, process: Any) -> None:
        shown: Any = None
        finished = None
        try:
            with suppress(OSError), process:
                for line in process.stdout:
                    question = line.decode().strip()
                    if question == LOOK:
                        shown, openings = self.source, self._openings
                        summary = None if finished == (shown, openings) else shown.summary()
                        finished = None if summary and summary.running else (shown, openings)
                        process.stdin.write(pickle.dumps((openings, summary)))
                    else:
                        process.stdin.write(_answer(shown, question))
                    process.stdin.flush()
        finally:
            if self._process is process:
                self._process, self._failed = None, shown is None

    def _disown(self) -> None:
        """In a forked child, let go of the window, which lasts while any copy of its pipe does."""
        process, self._process, self._failed = self._process, None, True
        if process is not None:
            with suppress(ValueError), open(os.devnull, "wb") as nothing:
                os.dup2(nothing.fileno(), process.stdin.fileno(), inheritable=False)


def _answer(shown: ShownRun, button: str) -> bytes:
    """Return a plot's arguments, or a message for the window's footer."""
    try:
        if button != STOP:
            return pickle.dumps(shown.arguments(button))
        shown.stop()
        return pickle.dumps("Stopping after this epoch...")
    except Exception as error:  # such as no memory for the outputs
        return pickle.dumps(f"{button}: {error}")


def _start() -> "subprocess.Popen[bytes]":
    paths = os.pathsep.join(os.path.abspath(path) for path in sys.path)
    environment = os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
    if "://" in environment.get("MPLBACKEND", ""):  # an editor's pane, which takes no clicks
        del environment["MPLBACKEND"]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {main.__module__} import main; main()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=True,  # out of reach of the terminal's Ctrl-C
    )


WINDOW_PROCESS = WindowProcess()
