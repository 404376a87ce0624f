"""An export as one file of data, which lies outside the workspace."""

import os

from windsurf_context.core import markers
from windsurf_context.core.markers import Seal
from windsurf_context.core.model import digest
from windsurf_context.export import jsonl, mnemo
from windsurf_context.export.compare import Comparison, Operation
from windsurf_context.export.copies import Copies
from windsurf_context.export.destination import Destination
from windsurf_context.export.job import Job, Output, slug
from windsurf_context.export.mentions import ANY_BRAND_PATH

FORMATS = {"mnemo": mnemo, "mnemo2": mnemo, "jsonl": jsonl}


def name_for(job: Job) -> str:
    # The arguments are in the name, so that leaving one out does not replace a fuller export.
    name = "-".join([slug(os.path.basename(job.workspace)), digest(job.workspace)[:6], *sorted(job.asked)])
    return f"{name}{FORMATS[job.target].SUFFIXES[job.target]}"


def plan(job: Job, destination: Destination, name: str, copies: Copies, *, prune: bool) -> list[Operation]:
    for record in job.records:
        job.report_screening(record)
        for path in dict.fromkeys(ANY_BRAND_PATH.findall(record.text)):
            job.lose(record.source, "windsurf_path", f"It mentions {path}, which breaks once that folder is deleted.")
    content = markers.sealed(FORMATS[job.target].render(job), name).encode()
    earlier = {name: seal} if (seal := _seal(job, destination.text(name), name)) else {}
    outputs = {name: Output(name, content)} if content else {}
    return Comparison(destination, job.asked | {job.target}, copies, prune).files(outputs, earlier)


def _seal(job: Job, text: str, name: str) -> Seal | None:
    seal = markers.read_seal(text, name)
    if seal and seal.intact and job.target in seal.groups:
        return seal._replace(origins=tuple(FORMATS[job.target].origins(text)))
    return seal
