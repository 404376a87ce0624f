"""A text's top-level Markdown blocks, by line."""

import re
from bisect import bisect_right
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import pyromark


class Block(NamedTuple):
    start: int
    end: int
    """Line indexes. The end is excluded."""
    kind: str
    level: int = 0
    title: str = ""


_TEXT = re.compile(r"[^\n #*+\-=>_`~0-9.)].*")
_CODE_SPAN = re.compile(r"```(?<!````)`*+[^`\n]++`.*")  # Without its text, it would open a fence.
_PLAIN_LINES = {f"{' ' * indent}{bullet}?" for indent in range(9) for bullet in ("", "- ", "* ")}


def read_blocks(lines: list[str]) -> tuple[list[Block], set[int]]:
    """The top-level blocks, and the lines that are in a fence at any depth."""
    marks, numbers = _outline(lines)
    text = "\n".join(marks)
    line_ends = list(accumulate([len(line) + 1 for line in marks]))
    blocks = []
    fenced: set[int] = set()
    depth = 0
    event: Any
    for event, span in pyromark.events_with_range(text):
        if "End" in event:
            depth -= 1
        elif "Start" in event:
            tag = event["Start"]
            is_fence = "CodeBlock" in tag and tag["CodeBlock"] != "Indented"
            if is_fence or not depth:
                first = span["start"]
                # A list's span runs on into the indentation of the next block.
                last = first + len(text[first : span["end"]].rstrip(" ")) - 1
                start, end = numbers[bisect_right(line_ends, first)], numbers[bisect_right(line_ends, last) + 1]
                if is_fence:
                    fenced.update(range(start, end))
                if not depth:
                    blocks.append(_block(tag, start, end, lines))
            depth += 1
        elif event == "Rule" and not depth:
            start = numbers[bisect_right(line_ends, span["start"])]
            blocks.append(Block(start, start + 1, "ruler"))
    return blocks, fenced


def _outline(lines: list[str]) -> tuple[list[str], list[int]]:
    """What the parser gets: the marks that open each line, with a ? for its text, and the index of each line.

    Nothing else decides a block, and the parser's time goes by its events, so a list's like items are given once.
    The outline is ASCII, as the parser counts in bytes. It has no tags or links: a fence inside an XML group is
    then still a fence, and a link's definition is a paragraph like any other.
    """
    # The parser takes no fence for closed if a tab follows.
    text = _TEXT.sub("?", _CODE_SPAN.sub("?", "\n".join(lines).expandtabs(4)))
    marks = list(map(str.rstrip, text.replace("**?", "?").replace(" `?", " ?").split("\n")))
    numbers = [n for n, (above, line) in enumerate(pairwise(["", *marks])) if line != above or line not in _PLAIN_LINES]
    return [marks[number] for number in numbers], [*numbers, len(marks)]


def _block(tag: Any, start: int, end: int, lines: list[str]) -> Block:
    if "Heading" not in tag:
        return Block(start, end, "paragraph" if tag == "Paragraph" else "other")
    line, level = lines[start], int(tag["Heading"]["level"][1])
    if end - start == 1:
        return Block(start, end, "heading", level, _without_hashes(line))
    # Several lines or a sentence above a ruler are a heading to CommonMark, but no one means them as a title.
    if end - start > 2 or len(line) > 80 or line.rstrip().endswith((".", ">", "|")):
        return Block(start, end, "heading")
    return Block(start, end, "heading", level, line.strip(" \t"))


def _without_hashes(heading: str) -> str:
    title = heading.lstrip(" ").lstrip("#").rstrip(" \t")
    unclosed = title.rstrip("#")
    return (unclosed if unclosed.endswith((" ", "\t")) else title).strip(" \t")
