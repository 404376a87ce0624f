"""A source's items."""

from collections.abc import Sequence
from typing import NamedTuple

from windsurf_context.core.header import ItemType
from windsurf_context.core.model import Item, Source, digest
from windsurf_context.core.wording import shortened
from windsurf_context.items.classifier import Verdict, classify
from windsurf_context.items.split import Section, split, without_blank_ends
from windsurf_context.items.titles import LONGEST, opening, plain, section_titles


class _Piece(NamedTuple):
    title: str
    text: str
    lines: tuple[int, int]
    anchor: str
    fingerprint: str


def build_items(source: Source) -> tuple[Item, ...]:
    return build_each([source])[0]


def build_each(sources: Sequence[Source]) -> list[tuple[Item, ...]]:
    """One step for all before the next, which keeps the processor's caches warm and saves a tenth."""
    pieces = list(map(_pieces, sources))
    return [tuple([_item(source, piece) for piece in own]) for source, own in zip(sources, pieces, strict=True)]


def _item(source: Source, piece: _Piece) -> Item:
    title, text, lines, anchor, mark = piece
    return Item(title, text, lines, *_verdict(source, title, text), anchor, mark)


def _pieces(source: Source) -> list[_Piece]:
    lines = source.body.split("\n")
    if source.kind in ("workflow", "skill", "memory"):
        filled = without_blank_ends(lines, 0, len(lines))
        sections = [Section((), filled[0], filled[-1], filled[0])]
        titles = [_whole_title(source, lines)]
    else:
        sections = split(lines)
        titles = section_titles(sections, lines, source.name)
    pieces = []
    for (headings, first, last, below), title in zip(sections, titles, strict=True):
        text, content = "\n".join(lines[first : last + 1]), "\n".join(lines[below : last + 1])
        anchor = f"{digest(*headings)[:12]}/{digest(*headings[-1:])[:8]}"
        mark = source.identity[:16] if source.kind == "memory" else fingerprint(content or text)
        pieces.append(_Piece(title, text, (source.body_line + first, source.body_line + last), anchor, mark))
    return pieces


def fingerprint(text: str) -> str:
    return digest(" ".join(text.split()))[:16]


def corrected(item: Item, chosen: ItemType) -> Item:
    return item._replace(type=chosen, confidence=1.0, reason="chosen by the user", corrected=True)


def uncorrected(item: Item, source: Source) -> Item:
    found = _verdict(source, item.title, item.text)
    return item._replace(type=found.type, confidence=found.confidence, reason=found.reason, corrected=False)


def _verdict(source: Source, title: str, text: str) -> Verdict:
    """The source narrows the choice of type, and the content picks within it."""
    if source.kind in ("workflow", "skill"):
        return Verdict("manual", 1.0, f"a {source.kind} is a procedure")
    if source.kind == "memory":
        return classify(text, "memory", title=title, tags=source.tags)
    if source.trigger == "glob":
        return Verdict("pattern", 1.0, "a convention for certain files")
    if source.trigger == "always_on":
        return classify(text, "global" if source.scope == "global" else "always_on")
    return classify(text, "on_demand")


def _whole_title(source: Source, lines: list[str]) -> str:
    if source.kind == "memory":
        return shortened(source.name, 200) or opening(lines) or "Untitled Memory"
    name = f"/{source.name}" if source.kind == "workflow" else source.name
    about = plain(source.description) or opening(lines)
    return shortened(f"{name}: {about}" if about else name, LONGEST)
