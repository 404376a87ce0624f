"""One candidate becomes one source."""

import posixpath

from windsurf_context.core import markers
from windsurf_context.core.files import Refusal, read_text
from windsurf_context.core.model import SHARED, Kind, Notice, Source, digest
from windsurf_context.core.screen import screen, screen_all
from windsurf_context.sources.candidates import KINDS, Candidate
from windsurf_context.sources.support import skill_files
from windsurf_context.windsurf import frontmatter
from windsurf_context.windsurf.limits import file_limit_warnings
from windsurf_context.windsurf.triggers import Activation, declared_trigger, rule_activation

_OWN_KEYS = frozenset({"trigger", "description", "globs", "glob"})
_STRAY = Notice(
    "legacy_location", "Windsurf documents no rules file here; it is read as always-on. Move it to rules/<name>.md."
)
_UNCLOSED = Notice("frontmatter", "Its frontmatter has no closing `---` line after the keys. Add one.")


def read_source(candidate: Candidate, owner: str) -> Source:
    """Raises `Refusal` if the file is to be skipped."""
    whole = read_text(candidate.entry.real)
    written = markers.without_block(whole)
    text, warnings = screen(written)
    document = frontmatter.parse(text)
    if markers.is_generated(document.body) or (written != whole and not text.strip()):
        raise Refusal("generated", "An export wrote it, so it is not imported again. Edit the rule it came from.")
    if not document.body.strip():
        raise Refusal("empty", "It has no text to import. Add some, or delete it.")

    # Quoted values are screened again, because their escapes can spell what the first pass could not see.
    fields = document.fields
    description, more = screen(frontmatter.as_text(fields.get("description", "")))
    activation = _activation(candidate, fields, description)
    (name, declared, *globs), _ = screen_all(_name(candidate, fields), activation.declared or "", *activation.globs)
    support, unread, support_warnings = skill_files(candidate)
    kind = KINDS[candidate.shape]
    warnings += tuple(warning for warning in more if warning.code not in dict(warnings))
    warnings += ((_UNCLOSED,) if document.unclosed else ()) + activation.warnings + support_warnings
    lines = "\n".join(line.rstrip() for line in document.body.strip().split("\n"))
    return Source(
        owner=owner if candidate.scope == "workspace" else SHARED,
        path=candidate.entry.path,
        kind=kind,
        scope=candidate.scope,
        name=name,
        content_hash=digest(text.rstrip(), *support),
        identity=digest(*_called_by(kind, name, activation, description), candidate.directory, lines, *support),
        trigger=activation.trigger,
        declared_trigger=declared or None,
        globs=tuple(globs),
        description=description,
        directory=candidate.directory,
        extra={key: value for key, value in fields.items() if key not in _OWN_KEYS},
        support=support,
        chars=len(written),
        stamp=candidate.stamp,
        warnings=warnings + file_limit_warnings(written, kind, candidate.scope),
        body=document.body,
        body_line=document.body_line,
        unread=unread,
    )


def _called_by(kind: Kind, name: str, activation: Activation, description: str) -> tuple[object, ...]:
    """The part of the frontmatter that decides when a source applies."""
    deciding = {"glob": activation.globs, "model_decision": description}.get(activation.trigger)
    return activation.trigger, deciding, kind in ("workflow", "skill") and name.casefold()


def _name(candidate: Candidate, fields: dict[str, str]) -> str:
    """What a mention calls it."""
    if candidate.shape == "skills":
        return frontmatter.as_word(fields.get("name", "")) or candidate.entry.path.split("/")[-2]
    return posixpath.splitext(candidate.entry.name)[0]


def _activation(candidate: Candidate, fields: dict[str, str], description: str) -> Activation:
    if candidate.shape == "rules":
        return rule_activation(fields, description, candidate.scope)
    declared, known = declared_trigger(fields)
    if candidate.shape == "workflows":
        return Activation("manual", declared)
    if candidate.shape == "skills":
        if frontmatter.as_word(fields.get("disable-model-invocation", "")).lower() == "true":
            return Activation("manual", declared)
        undescribed = Notice("no_description", "The skill has no description to be chosen by. Add `description`.")
        return Activation("model_decision", declared, warnings=() if description else (undescribed,))

    warnings: tuple[Notice, ...] = (_STRAY,) if candidate.shape == "stray_rules" else ()
    if known not in (None, "always_on"):
        message = f"Its trigger {known} has no effect in a file of this name. Move it to rules/<name>.md to use it."
        warnings += (Notice("unused_trigger", message),)
    if candidate.shape == "agents" and candidate.directory and candidate.directory.split("/")[0] != "..":
        return Activation("glob", declared, (f"{candidate.directory}/**",), warnings)
    return Activation("always_on", declared, warnings=warnings)
