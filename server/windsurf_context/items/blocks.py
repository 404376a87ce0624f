"""A text's top-level Markdown blocks, by line."""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import Any, NamedTuple

import pyromark


class Block(NamedTuple):
    start: int
    end: int
    """Line indexes. The end is excluded."""
    kind: str
    level: int = 0
    title: str = ""


# The parser counts in bytes, so it gets a copy with one for each character. The copy has no tags or links:
# a fence inside an XML group is then still a fence, and a link's definition is a paragraph like any other.
_ONLY_OUTLINE = bytes.maketrans(b"<[\\\v\f\r\0", b"???????")
_HASHES = re.compile(r"^ *#+|(?<=[ \t])#++[ \t]*+$")


def read_blocks(lines: list[str]) -> tuple[list[Block], set[int]]:
    """The top-level blocks, and the lines that are in a fence at any depth."""
    bare = [line.expandtabs(4).rstrip(" ") for line in lines]  # The parser takes no fence for closed if a tab follows.
    text = "\n".join(bare).encode("ascii", "replace").translate(_ONLY_OUTLINE).decode()
    line_ends = list(accumulate([len(line) + 1 for line in bare]))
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
                # A list's span runs on into the indentation of the next block.
                last = span["start"] + len(text[span["start"] : span["end"]].rstrip(" ")) - 1
                start, end = bisect_right(line_ends, span["start"]), bisect_right(line_ends, last) + 1
                if is_fence:
                    fenced.update(range(start, end))
                if not depth:
                    blocks.append(_block(tag, start, end, lines))
            depth += 1
        elif event == "Rule" and not depth:
            start = bisect_right(line_ends, span["start"])
            blocks.append(Block(start, start + 1, "ruler"))
    return blocks, fenced


def _block(tag: Any, start: int, end: int, lines: list[str]) -> Block:
    if "Heading" not in tag:
        return Block(start, end, "paragraph" if tag == "Paragraph" else "other")
    line, level = lines[start], int(tag["Heading"]["level"][1])
    if end - start == 1:
        return Block(start, end, "heading", level, _HASHES.sub("", line).strip(" \t"))
    # Several lines or a sentence above a ruler are a heading to CommonMark, but no one means them as a title.
    if end - start > 2 or len(line) > 80 or line.rstrip().endswith((".", ">", "|")):
        return Block(start, end, "heading")
    return Block(start, end, "heading", level, line.strip(" \t"))
