"""The difference between today's items and the store. Pure: it reads neither."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from windsurf_context.core.advice import Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.model import Action, Change, Choices, Fate, Item, Plan, Record, Source, Step, digest
from windsurf_context.core.wording import some_of
from windsurf_context.items.build import corrected, uncorrected
from windsurf_context.items.outline import kept_texts
from windsurf_context.plan.matching import Moved, match_items, match_renamed, moved_choices


def make_plan(
    fresh: Sequence[Record], stored: Sequence[Record], choices: Choices, fate_of: Callable[[Record], Fate]
) -> Plan:
    unmatched = {record.source.key: record for record in stored}
    befores = [unmatched.pop(record.source.key, None) for record in fresh]
    fates = {key: fate_of(record) for key, record in unmatched.items()}

    newcomers = [index for index, before in enumerate(befores) if before is None]
    gone = [record for key, record in unmatched.items() if fates[key] != "unreadable"]
    for new, old in match_renamed([fresh[index] for index in newcomers], gone).items():
        befores[newcomers[new]] = unmatched.pop(gone[old].source.key)

    taken = {item.id for record in stored for item in record.items}
    pairs = list(zip(fresh, befores, strict=True))
    moved = moved_choices([*pairs, *((None, unmatched[key]) for key in unmatched if fates[key] != "unreadable")])
    changes = [_for_present(record, before, choices, taken, moved) for record, before in pairs]
    changes += (
        _for_absent(record, fates[key], choices)
        for key, record in unmatched.items()
        if fates[key] != "unasked" and not record.pinned
    )
    _check_choices(choices, changes)
    changes.sort(key=lambda change: (_SCOPE_ORDER[change.source.scope], change.source.kind == "memory"))

    state_id = digest(
        *((*record.source.key, record.source.content_hash) for record in fresh),
        *(_state_of(change.before) for change in changes),
    )
    outcome = digest(state_id, *(_state_of(change.after) for change in changes))
    return Plan(outcome[:12], state_id[:12], tuple(changes))


_SCOPE_ORDER = {"workspace": 0, "global": 1, "enterprise": 2}


def _state_of(record: Record | None) -> object:
    if record is None:
        return None
    items = [(item.id, item.type, item.corrected, item.excluded) for item in record.items]
    return record.source.key, record.source.content_hash, record.state, record.excluded, items


def _for_present(fresh: Record, before: Record | None, choices: Choices, taken: set[str], moved: Moved) -> Change:
    if before and before.pinned:
        untouched = tuple(Step("excluded" if item.excluded else "unchanged", item, item) for item in before.items)
        return Change(before.source, before, before, untouched, undoable=False)
    source = _with_unread_support(fresh.source, before)
    old_items = before.items if before else ()
    pairs = match_items(fresh.items, old_items)
    path_excluded = _decide(source.path, choices, before is not None and before.excluded)
    reapplied = before is not None and (applies_differently(before.source, source) or before.state == "retired")

    steps = []
    uses: Counter[str] = Counter()
    for index, item in enumerate(fresh.items):
        old = old_items[pairs[index]] if index in pairs else None
        if old is None:
            origin = moved.get((source.owner, source.scope, item.fingerprint), item)
            item = corrected(item, origin.type) if origin.corrected else item
            item = replace(item, id=_new_id(source, item, uses, taken), excluded=path_excluded or origin.excluded)
        else:
            item = replace(corrected(item, old.type) if old.corrected else item, id=old.id, excluded=old.excluded)
        item = _with_choices(item, source, choices)
        action = action_for(item, old, reapplied=reapplied)
        steps.append(
            Step(action, replace(item, imported_at=old.imported_at) if old and action == "unchanged" else item, old)
        )
    after = _record(Record(source, ()), steps, path_excluded)
    continued = set(pairs.values())
    steps += (Step("remove", old, old) for i, old in enumerate(old_items) if i not in continued and not old.excluded)
    return _change(source, before, after, steps)


def _with_unread_support(source: Source, before: Record | None) -> Source:
    """A skill keeps its stored copy of a file that cannot be read this time."""
    if not (before and source.unread):
        return source
    unread = tuple(f"{path}/" for path in source.unread)
    stored = (file for file in before.source.support if f"{file.path}/".startswith(unread))
    return replace(source, support=tuple(sorted([*source.support, *stored])))


def _for_absent(before: Record, fate: Fate, choices: Choices) -> Change:
    source = before.source
    if fate == "emptied" or (choices.prune and fate != "unreadable"):
        return _change(source, before, None, [Step("remove", item, item) for item in before.kept])
    steps = []
    for old in before.items:
        # An excluded item's text is gone with its file, so nothing can bring it back.
        item = old if old.excluded else _with_choices(old, source, choices)
        action = action_for(item, old)
        steps.append(Step("missing" if action == "unchanged" and fate != "unreadable" else action, item, old))
    after = _record(before, steps, _decide(source.path, choices, before.excluded))
    if before.state != "retired" and (fate == "missing" or fate == "retired"):
        after = replace(after, state=fate)
    return _change(source, before, after, [step for step in steps if step.action != "excluded"])


def applies_differently(old: Source, new: Source) -> bool:
    def facts(s: Source) -> object:
        return s.path, s.kind, s.name, s.trigger, s.globs, s.description, s.directory, s.tags, s.support

    return facts(old) != facts(new)


def action_for(item: Item, old: Item | None, *, reapplied: bool = False) -> Action:
    stored = old if old and not old.excluded else None
    if item.excluded:
        return "remove" if stored else "excluded"
    if stored is None:
        return "add"
    same = (item.text, item.type, item.corrected) == (stored.text, stored.type, stored.corrected)
    return "unchanged" if same and not reapplied else "update"


def _new_id(source: Source, item: Item, uses: Counter[str], taken: set[str]) -> str:
    """Derived, not random, so that an import gives the ids that its preview showed."""
    while True:
        uses[item.anchor] += 1
        candidate = digest(*source.key, item.anchor, uses[item.anchor])[:12]
        if candidate not in taken:
            taken.add(candidate)
            return candidate


def _decide(name: str, choices: Choices, otherwise: bool) -> bool:
    return name in choices.exclude or (otherwise and name not in choices.include)


def _with_choices(item: Item, source: Source, choices: Choices) -> Item:
    excluded = _decide(item.id, choices, _decide(source.path, choices, item.excluded))
    if excluded != item.excluded:
        item = replace(item, excluded=excluded)
    if item.id in choices.types:
        chosen = choices.types[item.id]
        item = corrected(item, chosen) if chosen else uncorrected(item, source)
    return item


def _record(base: Record, steps: list[Step], path_excluded: bool) -> Record:
    """What is stored. Of an excluded item that is only what recognises it next time, and headings that others need."""
    items = tuple(step.item for step in steps)
    if any(item.excluded for item in items):
        texts = zip(items, kept_texts(items), strict=True)
        items = tuple(replace(item, title="", text=text) if item.excluded else item for item, text in texts)
    source = replace(base.source, support=()) if all(item.excluded for item in items) else base.source
    return Record(source, items, base.state, path_excluded)


def _change(source: Source, before: Record | None, after: Record | None, steps: list[Step]) -> Change:
    undoable = any(step.action in ("add", "update", "remove") for step in steps) or _outline(before) != _outline(after)
    return Change(source, before, after, tuple(steps), undoable)


def _outline(record: Record | None) -> object:
    """What matters about a record even where no item's text differs: its place, its order and the user's choices."""
    if record is None:
        return None
    excluded = {(item.id, item.corrected and item.type) for item in record.items if item.excluded}
    return record.source.path, record.state, record.excluded, excluded, [item.id for item in record.kept]


def _check_choices(choices: Choices, changes: list[Change]) -> None:
    if not (choices.exclude or choices.include or choices.types):
        return
    if both := choices.exclude & choices.include:
        raise ContextError(f"{some_of(sorted(both))} is both excluded and included. Choose one.")
    ids = {step.item.id for change in changes for step in change.steps}
    ids.update(item.id for change in changes if change.before for item in change.before.items)
    paths = {change.source.path for change in changes}
    if unknown := ((choices.exclude | choices.include) - ids - paths) | (choices.types.keys() - ids):
        given = min(unknown)
        near = sorted(path for path in paths if given in path or given.endswith(f"/{path}"))
        guess = f" Did you mean {some_of(near, 5)}?" if near else ""
        raise ContextError(
            f"This plan has no item or source {some_of(sorted(unknown))}.{guess}",
            Do("preview", after="with the same scopes to see the ids and paths; a type needs an id"),
            code="unknown_choice",
        )
    named = choices.exclude | choices.include | choices.types.keys()
    for item in (item for change in changes if change.before and change.before.pinned for item in change.before.items):
        if item.id in named:
            raise ContextError(
                f"The Memory {item.id} was edited or forgotten here, so imports leave it alone.",
                Do("edit", after="to change it or bring it back"),
            )
