"""Opens one file safely, or says why not."""

import os
import stat

from windsurf_context.core.errors import cause

LARGEST_FILE = 2 * 1024 * 1024


class Refusal(Exception):
    """Why a candidate is skipped."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message


def unreadable(error: OSError) -> Refusal:
    return Refusal("unreadable", f"It cannot be read: {cause(error)}. Check its permissions, or where its link leads.")


def _without_blocking(path: str, flags: int) -> int:
    # Opening a pipe would otherwise wait for a writer for ever.
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0, opener=_without_blocking) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise Refusal("unreadable", "It is a pipe or a device, not a regular file. Replace it with a file.")
            if status.st_size > LARGEST_FILE:
                raise Refusal("too_large", "It is over the limit of 2 MiB. Split it into smaller files.")
            return file.readall()
    except OSError as error:
        raise unreadable(error) from None


def read_text(path: str) -> str:
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Refusal("not_utf8", f"It is not UTF-8 text (see line {line}). Save it as UTF-8.") from None
    if "\0" in text:
        raise Refusal("not_utf8", "It holds NUL bytes, so it is binary or UTF-16. Save it as UTF-8 text.")
    return with_plain_newlines(text)


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
