"""GitHub Copilot: instruction files in .github/instructions."""

from windsurf_context.export import layout
from windsurf_context.export.job import Job

FOLDERS = (".github/instructions", ".github/skills")
NEXT = "Open the workspace in VS Code; Copilot Chat lists the instructions that it used under its references."


def export(job: Job) -> None:
    instructions, skills = FOLDERS
    for document in layout.documents(job, layout.without_native(job)):
        if document.source.kind == "skill":
            layout.add_skill(job, document, skills)
            continue
        header = {
            "always": 'applyTo: "**"',
            "files": f"applyTo: {layout.quoted(','.join(document.globs))}",
            "described": f"description: {layout.quoted(document.description)}",
            # A description would let the model choose it.
            "manual": f"name: {layout.quoted(document.source.name)}",
        }[document.mode]
        layout.add_rule(job, document, instructions, ".instructions.md", [header])
