"""`@rule` and `/workflow`, which Cascade resolved. A target gets the file to read, so the callee stays manual."""

import re
from collections.abc import Iterator

from windsurf_context.export.cascade import Edit
from windsurf_context.export.job import Job, Place, privacy
from windsurf_context.export.prose import Prose

_NAMED = re.compile(r"(?<![A-Za-z0-9./:<>@~$\\)\]}-])([@/])(\w(?:[\w.-]*\w)?)(?![\w/(-]|\.\w)")
_ORDER = re.compile(
    r"(?:\b(?:call|run|invoke|execute|use|follow|start|trigger|launch)(?:s|ing|ning)?(?: the)?(?: workflow)?:? "
    r"|^\s*(?:\d+[.)]|[-*]) )[*_`]*$",
    re.IGNORECASE,
)
_ROUTE = re.compile(r"[*_`]* (?:endpoint|route|page|path|folder|directory|url)\b", re.IGNORECASE)


class Callees:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._named: dict[tuple[str, str], list[Place]] = {}
        for place in job.places.values():
            kind, name = place.source.kind, place.source.name
            if kind in ("workflow", "skill"):
                self._named.setdefault(("/", name), []).append(place)
            if kind in ("rule", "workflow", "skill"):
                self._named.setdefault(("@", name), []).append(place)

    def edits(self, place: Place, text: str, prose: Prose) -> Iterator[Edit]:
        """A plain order is repaired where it stands. For any other mention a note at the end changes no meaning."""
        noted: dict[str, str] = {}
        repaired = set()
        for found in _NAMED.finditer(text):
            callee = self._callee(place, found[1], found[2].removesuffix(".md"))
            if callee is None or callee.source is place.source:
                continue
            path, code = self._job.spelled(callee.path), prose.around(found.start())
            before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
            is_order = _ORDER.search(before[-80:]) and not _ROUTE.match(text, found.end())
            stands_alone = code.context == "prose" or text[code.start : code.end] == f"`{found[0]}`"
            if found[1] == "@" and (code.context == "prose" or (stands_alone and is_order)):
                file = f"the rule {callee.name} in `{path}`" if callee.form == "block" else f"`{path}`"
                yield Edit(*(found.span() if code.context == "prose" else code[:2]), file)
                repaired.add(found[0])
            elif stands_alone and is_order:
                start, end = found.span() if code.context == "prose" else code[:2]
                call = text[start:end].replace(found[2], callee.name)
                yield Edit(start, end, f"{call} (read and follow `{path}`)")
                repaired.add(found[0])
            elif stands_alone if found[1] == "@" else place.form in ("skill", "command", "file"):
                noted[found[0]] = path
        if notes := [f"- `{name}`: `{path}`" for name, path in noted.items() if name not in repaired]:
            lead = "Where this text calls one of these rules or workflows, read its file and follow it:"
            yield Edit(len(text), len(text), "\n".join(["", "", lead, "", *notes]))

    def _callee(self, caller: Place, sign: str, name: str) -> Place | None:
        """The nearest of that name. A shared file never points to a personal one."""
        named = [p for p in self._named.get((sign, name), ()) if privacy(caller.source) or not privacy(p.source)]

        def distance(place: Place) -> tuple[bool, ...]:
            source = place.source
            is_usual_kind = source.kind == ("rule" if sign == "@" else "workflow")
            return not is_usual_kind, source.scope != "workspace", source.directory != caller.source.directory

        nearest = [place for place in named if distance(place) == min(map(distance, named))]
        if len(nearest) > 1 and not any(place.source is caller.source for place in nearest):
            self._job.lose(caller.source, "ambiguous_call", f"Several sources answer to {sign}{name}. Name the file.")
        return nearest[0] if len(nearest) == 1 else None
