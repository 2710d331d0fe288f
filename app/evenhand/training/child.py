"""The process behind `job.run`: a job arrives on stdin; progress and the result leave on stdout."""

import logging
import os
import pickle
import pkgutil
import signal
import sys
import threading
import traceback

from evenhand.errors import UserError


def main() -> None:
    # Ctrl-C reaches the parent too, which then stops this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable(logging.WARNING)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not end up in an answer

    def send(message: object) -> None:
        pickle.dump(message, answers)
        answers.flush()

    job = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        send(pkgutil.resolve_name(sys.argv[1])(job, lambda stage, done: send((stage, done))))
    except UserError as error:
        send(str(error))
    except Exception as error:
        # Where, but not what: the message could quote a CV.
        traceback.print_tb(error.__traceback__)
        send(f"Training failed with an internal error ({type(error).__name__}).")


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main()
