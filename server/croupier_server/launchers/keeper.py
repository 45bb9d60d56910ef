"""Runs one bot, and ends it and all its descendants when the referee goes away.

The keeper is a script, run with `python -I -S` so that it starts quickly. It talks to the referee
over one socket: it reads the command and environment, writes "started PID" or "failed ERRNO", and
later "ended STATUS". It cleans up when that socket closes, which happens even if the referee gets
SIGKILL. On Linux it adopts orphans, so no child escapes by starting a session of its own.
"""

# ruff: noqa: PTH123, PTH208  (importing pathlib would add to the start of every bot)

# `signal` only wraps `_signal` in enums, and importing it would slow the keeper's start by 25%.
import _signal as signal  # type: ignore[import-not-found]
import marshal
import os
import select
import sys

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def _spawn(command: list[str], environment: dict[str, str]) -> int:
    errors, report = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            os.setpgid(0, 0)
            _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            os.execvpe(command[0], command, environment)
        except OSError as error:
            os.write(report, b"%d" % (error.errno or 0))
        finally:
            os._exit(127)
    os.close(report)
    if number := os.read(errors, 16):
        raise OSError(int(number), "")
    return pid


def _children() -> list[int]:
    found = []
    for name in os.listdir("/proc") if sys.platform == "linux" else ():
        try:
            with open(f"/proc/{int(name)}/stat", "rb") as stat:
                if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    found.append(int(name))
        except (OSError, ValueError, IndexError):
            continue
    return found


def _reap(ended: dict[int, int]) -> bool:
    """Collects the children that have ended, and says whether any are left."""
    try:
        while (child := os.waitpid(-1, os.WNOHANG))[0]:
            ended[child[0]] = os.waitstatus_to_exitcode(child[1])
    except ChildProcessError:
        return False
    return True


def _kill(targets: list[int]) -> None:
    for target in targets:
        try:
            os.kill(target, signal.SIGKILL)
        except OSError:
            continue


def _say(channel: int, line: bytes) -> None:
    try:
        os.write(channel, line + b"\n")
    except OSError:
        return


def main(channel: int) -> None:
    # The copy is not inherited, and has a number that is low enough for select().
    given, channel = channel, os.dup(channel)
    os.close(given)
    with open(channel, "rb", closefd=False) as orders:
        command, environment = marshal.load(orders)
    signals, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    try:
        bot = _spawn(command, environment)
    except OSError as error:
        return _say(channel, b"failed %d" % (error.errno or 0))
    os.close(0)
    _say(channel, b"started %d" % bot)
    ended: dict[int, int] = {}
    while bot not in ended:
        ended.clear()
        readable = select.select([channel, signals], [], [])[0]
        if channel in readable or set(os.read(signals, 4096)) != {signal.SIGCHLD}:
            break
        _reap(ended)
    _kill([-bot])
    while _reap(ended):
        if select.select([signals], [], [], 0.02)[0]:
            os.read(signals, 4096)
        if _reap(ended):
            _kill([target for child in _children() for target in (-child, child)])
    return _say(channel, b"ended %d" % ended[bot])


if __name__ == "__main__":
    main(int(sys.argv[1]))
