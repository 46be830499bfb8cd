"""The process that shows a run. It asks questions on its standard output, and the trainer answers them."""

import os
import pickle
import signal
import sys
import time
from typing import Any, BinaryIO

from nntool.plots.window.buttons import open_plot, reveal
from nntool.plots.window.panel import NAME, SIZE, STOP, Panel, new_window

LOOK = "look"
_POLL = 0.25  # seconds between looks at the run
_REST = 20  # times as long as a frame took, which keeps the window to a twentieth of one core
_LONGEST_REST = 2.0


class WindowProgram:
    """Shows the trainer's current run, until the user has closed every window or the trainer has gone."""

    def __init__(self, questions: BinaryIO, answers: BinaryIO) -> None:
        self._questions, self._answers = questions, answers
        self._panel = self._open()

    def run(self) -> None:
        from matplotlib import pyplot

        if not reveal(self._panel.figure):
            return
        waiting, due, seen, was_running = None, 0.0, None, False
        while pyplot.get_fignums():
            openings, summary = self._ask(LOOK)
            waiting = summary or waiting
            if not pyplot.fignum_exists(NAME) and seen not in (None, openings):
                self._panel, due = self._open(), 0.0
                reveal(self._panel.figure)
            seen = openings
            if (
                waiting
                and pyplot.fignum_exists(NAME)
                and (time.monotonic() >= due or waiting.running != was_running)
            ):
                began = time.process_time()
                self._panel.show(waiting)
                due = time.monotonic() + min(_REST * (time.process_time() - began), _LONGEST_REST)
                was_running = waiting.running
                waiting = None
            self._handle_events()

    def _open(self) -> Panel:
        from matplotlib import pyplot

        return Panel(new_window(lambda: pyplot.figure(NAME, SIZE)), self._press)

    def _handle_events(self) -> None:
        from matplotlib import pyplot

        end = time.monotonic() + _POLL
        while time.monotonic() < end and pyplot.get_fignums():
            pyplot.gcf().canvas.flush_events()
            time.sleep(0.02)

    def _press(self, button: str) -> None:
        answer = self._ask(button)
        if isinstance(answer, str):
            self._panel.say(answer)
        elif button != STOP:
            open_plot(button, answer)

    def _ask(self, question: str) -> Any:
        self._questions.write(f"{question}\n".encode())
        self._questions.flush()
        return pickle.load(self._answers)


def main() -> None:
    """Run the window on this process's standard streams."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is meant for the run
    questions = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that no toolkit's chatter is taken for a question
    WindowProgram(questions, sys.stdin.buffer).run()
