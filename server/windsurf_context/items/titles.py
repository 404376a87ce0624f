"""Titles that tell items apart in a list."""

import re
from collections import Counter

from windsurf_context.core.wording import shortened
from windsurf_context.items.split import PROHIBITION, Section

LONGEST = 90

_VAGUE = re.compile(
    r"(?:(?:general|project|core|key|basic|main|important|additional|other|common|quick|the) )?"
    r"(?:overview|introduction|intro|summary|general|notes?|rules?|guidelines?|instructions?|about|description|purpose"
    r"|standards|triggers?|context|examples?|usage|misc|other|details|important|principles|goal|scope|background|(?:agents?|claude)(?:\.md)?"
    r"|resumen|descripción|visão geral|übersicht|aperçu|обзор|概述|概要|개요)",
    re.IGNORECASE,
)
# Stars, underscores and tags are markup only in pairs: `**kwargs`, `__init__` and `<Button>` are text.
_MARKUP = re.compile(
    r"""`[^`]+` | <!-- | --> | !?\[(?P<link>[^\[\]]*)\]\([^()]*\)
    | (?<![A-Za-z0-9*/]) (?P<stars>\*{1,3}) (?![\s*] | /(?![\w/-]+\w\*) | \.\w+[ ,])  # not the stars of a glob
      (?P<starred>(?:`[^`]*`|[^`])+?) (?<!\s) (?P=stars) (?![A-Za-z0-9*](?<!:\*\*.))
    | (?<!\w) (?P<bars>__?) (?P<barred>[^\W_][^_`]*[ ][^_`]+) (?P=bars) (?!\w)
    | (?:^|(?=<(?:b|i|em|strong|code|kbd)>)) <(?P<tag>[A-Za-z][\w-]*)(?:[ ][^<>]*)?> (?P<tagged>.*?) </(?P=tag)>""",
    re.VERBOSE,
)
_MARKUP_SIGN = re.compile(r"[*_<>\[]")
_ORNAMENT = re.compile(
    r"(?:\[[ xX]\]|(?!\*+[./A-Za-z]|--[a-z]|~/|[!:][a-z])[^\w.@/\"'(\[<$¿¡`]|\.(?= )|_{3,}|[0-9]{1,2}[.)](?= ))*"
)
_NO_PROSE = re.compile(r"\s*+(?:```|~~~|(?:</?[A-Za-z][^<>]*>\s*)+$)")


def plain(markdown: str) -> str:
    """A line without its emphasis, links, bullet or emoji."""
    text = markdown[:400].strip()
    if _MARKUP_SIGN.search(text):
        text = _MARKUP.sub(_unmarked, text)
    return " ".join(_ORNAMENT.sub("", text, count=1).rstrip(":： ").replace("`", "").split())


def _unmarked(found: re.Match[str]) -> str:
    if found[0][0] == "`":
        return found[0]
    return _MARKUP.sub(_unmarked, found["link"] or found["starred"] or found["barred"] or found["tagged"] or "")


def opening(lines: list[str], most: int = LONGEST) -> str:
    """The first sentence of prose."""
    for line in lines[:20]:
        if not _NO_PROSE.match(line) and (text := plain(line)):
            return shortened(re.split(r"(?<=[^\W\d]{3})\.(?: |$)|。", text, maxsplit=1)[0], most)
    return ""


def section_titles(sections: list[Section], lines: list[str], fallback: str) -> list[str]:
    texts = {heading: plain(heading) for heading in {h for section in sections for h in section.headings}}
    paths = [[text for heading in section.headings if (text := texts[heading])] for section in sections]
    # A heading above every section is the document's title, which tells none of them apart.
    shared = len(paths) > 1 and all(path[:1] == paths[0][:1] for path in paths)
    shared = shared and not PROHIBITION.search("".join(paths[0][:1]))
    titles = []
    for section, path in zip(sections, paths, strict=True):
        below_top = path[1:] if shared and len(path) > 1 else path
        if len(below_top) > 1 and (len(paths) > 1 or _VAGUE.fullmatch(path[-1])):
            title = f"{shortened(below_top[-2], min(40, max(20, LONGEST - 3 - len(path[-1]))))} › {path[-1]}"
        elif path and not _VAGUE.fullmatch(path[-1]):
            title = path[-1]
        elif len(path) > 1 and not _VAGUE.fullmatch(path[-2]):
            title = f"{shortened(path[-2], 50)} › {path[-1]}"
        else:
            title = ": ".join(filter(None, [*path[-1:], opening(lines[section.content : section.last + 1], 70)]))
        titles.append(shortened(title or fallback, LONGEST))
    return _distinct(titles, sections, lines) if len(set(titles)) < len(titles) else titles


def _distinct(titles: list[str], sections: list[Section], lines: list[str]) -> list[str]:
    uses = Counter(titles)
    seen: Counter[str] = Counter()
    result = []
    for title, section in zip(titles, sections, strict=True):
        if uses[title] > 1 and (start := opening(lines[section.content : section.last + 1], 45)) not in title:
            title = f"{shortened(title, 43)}: {start}"
        seen[title] += 1
        result.append(title if seen[title] == 1 else f"{title} ({seen[title]})")
    return result
