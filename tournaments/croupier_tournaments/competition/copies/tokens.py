"""Fingerprints source code with copydetect. Run as a process, with JSON in and out.

A lexer can take very long over odd input, and copydetect loads a plotting library. A separate
process keeps both out of the host. PYTHONHASHSEED must be the same in every run, or the
fingerprints would differ.
"""

import json
import sys
from collections.abc import Iterator

import numpy as np
from copydetect.utils import filter_code, hashed_kgrams, winnow

# Both count characters, after spaces and comments are removed and each name is cut to one letter.
_LENGTH, _WINDOW = 30, 4


def _marks(name: str, code: str, kit: set[int]) -> Iterator[tuple[int, str, int, int]]:
    """Each fingerprint that the kit does not have, with its file and its first and last line."""
    text = code.lstrip("\n")  # as the lexer does
    filtered, offsets = filter_code(text, name)
    if len(filtered) < _LENGTH + _WINDOW:
        return
    hashes, starts = winnow(hashed_kgrams(filtered, _LENGTH), _WINDOW)
    line_ends = [at for at, character in enumerate(text) if character == "\n"]
    places, removed = offsets[:, 0], np.maximum.accumulate(offsets[:, 1])

    def line(at: int) -> int:
        # An offset says how much text was removed before its token, so use the next one after `at`.
        shift = removed[min(int(np.searchsorted(places, at)), len(removed) - 1)]
        return int(np.searchsorted(line_ends, at + shift)) + 1 + len(code) - len(text)

    for hash, start in zip(hashes.tolist(), starts.tolist(), strict=True):
        if hash not in kit:
            yield hash, name, line(start), line(start + _LENGTH - 1)


def main() -> None:
    files, kit_files = json.load(sys.stdin)
    grams = (hashed_kgrams(filter_code(code, name)[0], _LENGTH) for name, code in kit_files.items())
    kit = {hash for each in grams for hash in each.tolist()}
    json.dump([mark for name in files for mark in _marks(name, files[name], kit)], sys.stdout)


if __name__ == "__main__":
    main()
