"""One candidate becomes one source."""

import posixpath
from dataclasses import replace

from windsurf_context import __version__
from windsurf_context.core import markers
from windsurf_context.core.files import Refusal, read_text
from windsurf_context.core.header import SHARED, Kind
from windsurf_context.core.model import Notice, Record, Source, digest
from windsurf_context.core.screen import screen
from windsurf_context.sources.candidates import KINDS, Candidate
from windsurf_context.sources.support import skill_files
from windsurf_context.windsurf import frontmatter
from windsurf_context.windsurf.limits import file_limit_warnings
from windsurf_context.windsurf.triggers import Activation, Keys, read_keys, rule_activation, skill_activation

_OWN_KEYS = frozenset({"trigger", "description", "globs", "glob"})
# The scan adds these anew each time, because they depend on other files.
_ABOUT_OTHER_FILES = frozenset({"matches_nothing", "dead_path", "same_name", "total_limit"})
_STRAY = Notice(
    "legacy_location", "Windsurf documents no rules file here; it is read as always-on. Move it to rules/<name>.md."
)


def read_source(candidate: Candidate, owner: str, stored: Record | None = None) -> Source:
    """Raises `Refusal` if the file is to be skipped. `stored` is the whole of its last import."""
    whole = read_text(candidate.entry.real)
    file_hash = digest(__version__, candidate.scope, candidate.shape, candidate.directory, whole)
    if stored and stored.source.file_hash == file_hash:
        return _as_stored(stored, candidate.stamp)
    written = markers.without_block(whole)
    text, warnings = screen(written)
    document = frontmatter.parse(text)
    if markers.is_generated(document.body) or (written != whole and not text.strip()):
        raise Refusal("generated", "An export wrote it, so it is not imported again. Edit the rule it came from.")
    if not document.body.strip():
        raise Refusal("empty", "It has no text to import. Add some, or delete it.")

    keys = read_keys(document)
    kind, name, activation = KINDS[candidate.shape], _name(candidate, keys), _activation(candidate, keys)
    support, unread, support_warnings = skill_files(candidate)
    codes = {warning.code for warning in warnings}
    warnings += tuple(warning for warning in keys.warnings if warning.code not in codes) + document.faults
    if candidate.shape in ("rules", "workflows", "skills"):
        warnings += frontmatter.banner_warnings(document)
    warnings += activation.warnings + support_warnings
    lines = "\n".join(line.rstrip() for line in document.body.strip().split("\n"))
    return Source(
        owner=owner if candidate.scope == "workspace" else SHARED,
        path=candidate.entry.path,
        kind=kind,
        scope=candidate.scope,
        name=name,
        content_hash=digest(text.rstrip(), *support),
        identity=digest(*_called_by(kind, name, activation, keys.description), candidate.directory, lines, *support),
        trigger=activation.trigger,
        declared_trigger=keys.declared or None,
        globs=activation.globs,
        description=keys.description,
        directory=candidate.directory,
        extra={key: value for key, value in document.fields.items() if key not in _OWN_KEYS},
        support=support,
        chars=len(written),
        stamp=candidate.stamp,
        # A skill has more files than this one, and a hash would let someone test guesses at a redacted password.
        file_hash="" if kind == "skill" or "secret" in dict(warnings) else file_hash,
        warnings=warnings + file_limit_warnings(written, kind, candidate.scope),
        body=document.body,
        body_line=document.body_line,
        unread=unread,
    )


def _as_stored(stored: Record, stamp: str) -> Source:
    """Spares the screening and parsing of a file that this release has read before."""
    parts: list[str] = []
    body_line = line = stored.items[0].lines[0]
    for item in stored.items:
        parts += "\n" * (item.lines[0] - line), item.text
        line = item.lines[1]
    warnings = tuple(warning for warning in stored.source.warnings if warning.code not in _ABOUT_OTHER_FILES)
    return replace(stored.source, stamp=stamp, warnings=warnings, body="".join(parts), body_line=body_line)


def _called_by(kind: Kind, name: str, activation: Activation, description: str) -> tuple[object, ...]:
    """The part of the frontmatter that decides when a source applies."""
    deciding = {"glob": activation.globs, "model_decision": description}.get(activation.trigger)
    return activation.trigger, deciding, kind in ("workflow", "skill") and name.casefold()


def _name(candidate: Candidate, keys: Keys) -> str:
    """What a mention calls it."""
    if candidate.shape == "skills":
        return keys.name or screen(candidate.entry.path.split("/")[-2]).text
    return screen(posixpath.splitext(candidate.entry.name)[0]).text


def _activation(candidate: Candidate, keys: Keys) -> Activation:
    if candidate.shape == "rules":
        return rule_activation(keys, candidate.scope)
    if candidate.shape == "workflows":
        return Activation("manual")
    if candidate.shape == "skills":
        return skill_activation(keys)

    warnings: tuple[Notice, ...] = (_STRAY,) if candidate.shape == "stray_rules" else ()
    if keys.trigger not in (None, "always_on"):
        message = (
            f"Its trigger {keys.trigger} has no effect in a file of this name. Move it to rules/<name>.md to use it."
        )
        warnings += (keys.warning("unused_trigger", "trigger", message),)
    if candidate.shape == "agents" and candidate.directory and candidate.directory.split("/")[0] != "..":
        return Activation("glob", (f"{candidate.directory}/**",), warnings)
    return Activation("always_on", warnings=warnings)
