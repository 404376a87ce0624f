"""Small helpers for messages."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def shortened(text: str, most: int) -> str:
    """One line of at most `most` characters, ending at a word where one is near."""
    line = " ".join(text[: most * 4].split())
    if len(line) <= most:
        return line
    space = line.rfind(" ", most // 2, most)
    return line[: space if space > 0 else most - 1].rstrip(" ,;:.") + "…"
