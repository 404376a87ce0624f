"""Frontmatter as people write it, which only looks like YAML."""

import re
from typing import Any, NamedTuple, cast

import frontmatter
import yaml
from frontmatter.default_handlers import YAMLHandler

from windsurf_context.core.files import Refusal

LARGEST = 64 * 1024
_MOST_ALIASES = 16

_ACTIVATING = frozenset({"trigger", "description", "globs", "glob", "alwaysapply", "applyto"})
_KNOWN = _ACTIVATING | {"name", "title", "tags", "workspace"}
_TWO_WORD_KEY = re.compile(r"(\w+ \w+):(.*)")
_FENCE = re.compile(r"\s*-{3,}[ \t]*(?:\n|\Z)")
_CLOSING_FENCE = re.compile(r"^-{3,}[ \t]*(?:\n|\Z)", re.MULTILINE)
_KEY = re.compile(r"""["']?([A-Za-z_][\w.-]*+)["']?[ \t]*[:：](?!//)(.*)|((?i:trigger))[ \t=]+(\w+)[ \t]*$""")
_LIST_ITEM = re.compile(r"[ \t]*-(?:[ \t]+|$)")
_LIST_PIECE = re.compile(
    r""""(?>(?:[^"\\\n]|\\.)*)"|'[^'\n]*+'(?=[ \t]*(?:[,\]#\n]|$))|(?<![^\s])#.*|[^"'{},\n#]+|[\s\S]"""
)


class Document(NamedTuple):
    fields: dict[str, str]
    """Each key in lower case, with its value as typed. Read one with `as_text` or `as_list`."""
    body: str
    body_line: int
    unclosed: bool = False


class _Block(NamedTuple):
    text: str
    end: int
    closed: bool


class LenientHandler(YAMLHandler):
    """Reads line by line, so that one odd value costs nothing else. It builds no YAML objects and expands no alias."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[_Block] = []

    def detect(self, text: str) -> bool:
        self.blocks = [first] if (first := _block_at(text, 0)) else []
        second = _block_at(text, first.end) if first and first.closed else None
        if second and second.closed and _ACTIVATING & _fields(second.text).keys():
            self.blocks.append(second)
        return bool(self.blocks)

    def split(self, text: str) -> tuple[str, str]:
        return "\n".join(block.text for block in self.blocks), ""

    def load(self, fm: str, **kwargs: object) -> Any:
        anchors = set(re.findall(r"&([\w-]+)", fm))
        if anchors and sum(name in anchors for name in re.findall(r"\*([\w-]+)", fm)) > _MOST_ALIASES:
            raise Refusal("too_large", "Its frontmatter has runaway YAML aliases. Write the values out.")
        return _fields(fm)


def parse(text: str) -> Document:
    handler = LenientHandler()
    if not handler.detect(text):
        return Document({}, text, 1)
    # The library strips the body, which would shift its line numbers, so the body is cut here.
    last = handler.blocks[-1]
    fields, _ = frontmatter.parse(text[: last.end], handler=handler)
    return Document(
        cast("dict[str, str]", fields), text[last.end :], text.count("\n", 0, last.end) + 1, not last.closed
    )


def _block_at(text: str, position: int) -> _Block | None:
    opening = _FENCE.match(text, position)
    if opening is None:
        return None
    closing = _CLOSING_FENCE.search(text, opening.end())
    lines = text[opening.end() : closing.start() if closing else None].split("\n")
    keys = _keys(lines)
    known = [index for index, key in enumerate(keys) if key and key.lower() in _KNOWN]
    stray = [index for index, key in enumerate(keys) if key is None]
    if known and not _reads_as_prose(lines, keys):
        closed = closing is not None and (not stray or stray[-1] < known[-1])
        if not closed:
            lines = lines[: _unclosed_length(lines, keys, known[0])]
    elif (
        closing
        and not stray
        and all(key[0].islower() for key in keys if key)
        and (any(keys) or not "".join(lines).strip())
    ):
        closed = True
    else:
        return None  # Prose between two rulers.
    content = "\n".join(lines)
    if len(content.encode(errors="replace")) > LARGEST:
        raise Refusal("too_large", "Its frontmatter is over the limit of 64 KiB. Move the text into the body.")
    end = closing.end() if closing and closed else min(opening.end() + len(content) + 1, len(text))
    return _Block(content, end, closed)


def _reads_as_prose(lines: list[str], keys: list[str | None]) -> bool:
    """A heading, and then only labels such as `Name:`."""
    has_heading = "".join(lines).lstrip().startswith("#")
    return has_heading and all(key[0].isupper() and key.lower() not in _ACTIVATING for key in keys if key)


def _unclosed_length(lines: list[str], keys: list[str | None], first_key: int) -> int:
    """Without a closing line of its own, a block ends with its last value. What is in doubt goes to the body."""
    length = first_key
    for index, line in enumerate(lines[first_key:], first_key):
        key = keys[index]
        if not line.strip():
            continue
        continues = key or (key == "" and (line[0] in " \t]}" or _LIST_ITEM.match(line)))
        if not (continues if index == length else key and key.lower() in _ACTIVATING):
            break
        length = index + 1
    return length


def _keys(lines: list[str]) -> list[str | None]:
    """For each line its key, or "" if it goes on a value or is a comment, or None if it has no place."""
    keys: list[str | None] = []
    margin = _margin(lines)
    takes_items = takes_prose = in_value = after_gap = False
    above = ""
    for line in lines:
        found = _KEY.match(line.removeprefix(margin))
        after_gap = after_gap or (in_value and not line.strip())
        if found and after_gap and found[0][0].isupper() and (found[1] or found[3]).lower() not in _KNOWN:
            in_value = takes_items = takes_prose = False
            keys.append(None)  # Such as "IMPORTANT: never…", in a body whose fence was forgotten.
        elif found:
            key = found[1] or found[3]
            value = (found[2] or found[4] or "").strip()
            takes_items, takes_prose = not value, key.lower() == "description" or value.startswith(("[", '"', "'"))
            in_value, after_gap = True, False
            keys.append(key)
        elif in_value and not after_gap and not takes_prose and (found := _TWO_WORD_KEY.match(line)):
            keys.append(found[1])
        elif not line.strip() or line.startswith("#"):
            takes_prose = False
            takes_items = takes_items and (not line.startswith("#") or bool(_LIST_ITEM.match(above)))
            keys.append("")
        elif takes_prose or (in_value and line[0] in " \t]}") or (takes_items and _LIST_ITEM.match(line)):
            keys.append("")
        else:
            in_value = False
            keys.append(None)
        above = line
    return keys


def _margin(lines: list[str]) -> str:
    first = next((line for line in lines if line.strip()), "")
    return first[: len(first) - len(first.lstrip())]


def _fields(block: str) -> dict[str, str]:
    lines = block.split("\n")
    margin = _margin(lines)
    entries: list[tuple[str, list[str]]] = []
    for line in (line.removeprefix(margin) for line in lines):
        if found := _KEY.match(line):
            entries.append(((found[1] or found[3]).lower(), [found[2] or found[4] or ""]))
        elif entries and entries[-1][0] != "description" and (found := _TWO_WORD_KEY.match(line)):
            entries.append((found[1].lower(), [found[2]]))
        elif not line.startswith("#"):
            if not entries:
                entries.append(("text", []))
            entries[-1][1].append(line)
    fields: dict[str, str] = {}
    for key, value in entries:
        fields[key] = fields.get(key) or "\n".join(line.rstrip() for line in value).strip()
    return fields


def as_text(value: str) -> str:
    """A value as typed, unless it is one well-formed quoted or block scalar."""
    if value.startswith(('"', "'", "|", ">")):
        try:
            tokens = yaml.scan(value, Loader=yaml.BaseLoader)
            _, scalar, end = next(tokens), next(tokens), next(tokens)
            if isinstance(scalar, yaml.ScalarToken) and isinstance(end, yaml.StreamEndToken):
                return str(scalar.value).strip()
        except (yaml.YAMLError, ValueError, OverflowError):
            pass
        if value[0] == value[-1] and value.count(value[0]) == 2 and value[0] in "\"'":
            value = value[1:-1]  # Such as a Windows path, whose backslashes are not escapes.
    return " ".join(line.strip() for line in value.split("\n")).strip()


def as_word(value: str) -> str:
    """A short value, less a comment behind it."""
    return as_text(value.partition(" #")[0].strip())


def as_list(value: str) -> list[str]:
    """A flow list, a block list or a comma string, quoted or not, split on commas outside braces."""
    if value.startswith(("|", ">")):
        value = value.partition("\n")[2]
    value = "\n".join(line[item.end() :] if (item := _LIST_ITEM.match(line)) else line for line in value.split("\n"))
    pieces = _pieces(value, quoted=True)
    if pieces and pieces[0].startswith("[") and pieces[-1].endswith("]") and not re.match(r"\[\w+\][^\s,]", value):
        pieces[0] = pieces[0][1:]
        pieces[-1] = pieces[-1][:-1]
    entries = (entry for piece in pieces for entry in _pieces(as_text(piece.strip()), quoted=False))
    return [entry for entry in entries if entry not in ("null", "~")]


def _pieces(value: str, *, quoted: bool) -> list[str]:
    pieces: list[list[str]] = [[]]
    depth = 0
    for token in _LIST_PIECE.findall(value) if quoted else re.findall(r"[^{},\n]+|[\s\S]", value):
        if token == "\n" or (token == "," and depth == 0):
            pieces.append([])
            depth = 0
        elif not (quoted and token.startswith("# ")):
            depth = max(0, depth + (token == "{") - (token == "}"))
            pieces[-1].append(token)
    return [text for piece in pieces if (text := "".join(piece).strip())]
