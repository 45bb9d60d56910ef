"""`python as_on_windows.py CODE [ARG]...` runs the code with Croupier's modules seeing Windows.

Only Croupier's imports are changed: libraries have their own branches for Windows, which cannot
run here.
"""

import builtins
import sys
from types import ModuleType

UNIX_MODULES = {"fcntl", "grp", "posix", "pty", "pwd", "readline", "resource", "termios", "tty"}
UNIX_NAMES = {
    "os": "O_NOFOLLOW O_NONBLOCK chown fork getpgid getuid geteuid killpg mkfifo nice pread "
    "register_at_fork sched_getaffinity setsid sysconf uname wait wait4",
    "select": "epoll poll EPOLLET EPOLLPRI",
    "signal": "SIGALRM SIGCHLD SIGCONT SIGHUP SIGKILL SIGPIPE SIGQUIT SIGSTOP SIGUSR1 setitimer",
    "socket": "AF_UNIX",
    "time": "clock_gettime tzset",
}


class OnWindows(ModuleType):
    def __getattr__(self, name):
        if (self.__name__, name) == ("sys", "platform"):
            return "win32"
        if name in UNIX_NAMES.get(self.__name__, "").split():
            raise AttributeError(f"module '{self.__name__}' has no attribute '{name}'")
        return getattr(sys.modules[self.__name__], name)

    def __setattr__(self, name, value):
        setattr(sys.modules[self.__name__], name, value)


def on_windows(name, globals=None, *rest, real=builtins.__import__, **keys):
    if (globals or {}).get("__name__", "").startswith("croupier"):
        if name in UNIX_MODULES:
            raise ModuleNotFoundError(f"No module named '{name}'")
        if name == "sys" or name in UNIX_NAMES:
            real(name)
            return OnWindows(name)
    return real(name, globals, *rest, **keys)


builtins.__import__ = on_windows
exec(sys.argv.pop(1), {"__name__": "croupier_user"})
