"""Codex and other readers of AGENTS.md: a managed block for what is always on, and skills for the rest."""

from windsurf_context.core import markers
from windsurf_context.core.files import Refusal, read_text
from windsurf_context.export import layout
from windsurf_context.export.job import Block, Job, Loss, privacy

FOLDERS = (".agents/skills",)
NEXT = "Start Codex, or another reader of AGENTS.md, in the workspace."

_CODEX_READS_BYTES = 32 * 1024
_ONLY_WHEN_NAMED = {"agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"}


def export(job: Job) -> None:
    (skills,) = FOLDERS
    copied = []
    for record in layout.without_native(job):
        source = record.source
        if source.kind == "skill" and f"/{skills}/" in f"/{source.path}" and job.on_disk(source.path).is_file():
            job.leave_in_place(record)
            job.reserved.add(source.path.lower())
        else:
            copied.append(record)

    always = []
    for document in layout.documents(job, copied):
        source = document.source
        if document.mode == "always" and not privacy(source):
            always.append(document.record)
            job.report_links(document.record, "AGENTS.md")
            continue
        if document.mode == "always":
            job.lose(source, "narrowed", "It is personal and AGENTS.md is shared, so it became a skill.")
            document = document._replace(
                description=f"Standing rules for every task. {layout.summary_of(document.record)}"
            )
        elif document.mode == "files":
            job.lose(source, "narrowed", "The target has no globs, so it became a skill that names its files.")
            files = ", ".join(document.globs)
            document = document._replace(
                description=f"Use for files that match {files}. {layout.summary_of(document.record)}"
            )
        elif document.mode == "manual":
            job.lose(source, "manual", "Codex starts this skill only when it is named. Other agents may not hold back.")
        layout.add_skill(job, document, skills, _ONLY_WHEN_NAMED if document.mode == "manual" else None)

    always.sort(key=lambda record: record.source.path)
    block = "\n\n".join(record.text for record in always)
    job.blocks["AGENTS.md"] = Block(f"\n{block}\n", tuple(record.source.path for record in always)) if block else None
    for record in always:
        if record.source.path.lower() == "agents.md" and job.on_disk(record.source.path).exists():
            message = "It would collide with AGENTS.md on macOS and Windows. Rename it to AGENTS.md, and import again."
            job.lose(record.source, "letter_case", message)
    if block and (size := len(block.encode()) + _own_bytes(job)) > _CODEX_READS_BYTES:
        message = f"It will have about {size // 1024} KiB, of which Codex reads 32. Raise its project_doc_max_bytes."
        job.losses.append(Loss("AGENTS.md", "too_long", message))


def _own_bytes(job: Job) -> int:
    try:
        return len(markers.without_block(read_text(str(job.on_disk("AGENTS.md")))).encode())
    except Refusal:
        return 0
