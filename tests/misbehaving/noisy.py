"""Plays well enough, and prints 50 MB with invalid UTF-8 and terminal escapes."""

import os

from croupier_bot import Bot, run

LINE = b"\x1b[2J\x1b]0;title\x07 \xff\xfe\x9b \xe2\x80\xae noise\r\x00".ljust(99, b".") + b"\n"


class Noisy(Bot):
    megabytes_left = 50

    def act(self, turn):
        if Noisy.megabytes_left:
            Noisy.megabytes_left -= 1
            with os.fdopen(1 + Noisy.megabytes_left % 2, "wb", closefd=False) as stream:
                stream.write(LINE * 10_000)
        return turn.legal[0]


run(Noisy)
