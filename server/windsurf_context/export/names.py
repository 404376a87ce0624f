"""A name for each exported file that is its own, and that can be typed after a slash."""

from anyascii import anyascii

from windsurf_context.core.model import Source, digest
from windsurf_context.export.job import Job, privacy, slug


def claim(job: Job, source: Source, template: str, *, is_command: bool = False) -> str:
    """A name that fills the template's `{}` with a path that nothing else has."""
    own = source.name if source.kind != "agents" else f"{source.directory} {source.name}"
    latin = anyascii(own)
    is_built_in = is_command and slug(latin) in job.client.built_ins
    folder = source.directory or source.path.rpartition("/")[0].rpartition("/")[2].removesuffix("s")
    apart = privacy(source) or (folder if source.kind == "rule" or source.directory else source.kind)
    names = [slug(latin), f"{slug(latin, 40)}-{slug(apart, 20)}", f"{slug(latin)}-{digest(source.path)[:6]}"]
    free = (name for name in names[is_built_in:] if template.format(name).lower() not in job.reserved)
    name = next(free, names[-1])
    job.reserved.add(template.format(name).lower())
    if is_built_in:
        job.lose(source, "renamed", f"/{names[0]} is built into {job.client.title}, so it is exported as {name}.")
    elif name != names[0]:
        job.lose(source, "renamed", f"Another source has its name, so it is exported as {name}.")
    elif name != slug(own):
        job.lose(source, "renamed", f"Names must be in Latin letters, so it is exported as {name}.")
    return name
