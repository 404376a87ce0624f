"""The preview as an MCP App: one self-contained page, from files that are easier to read apart."""

from importlib.resources import files

PAGE_URI = "ui://windsurf-context/preview.html"
_SCRIPTS = ("host", "plan", "view", "start")


def page() -> str:
    def read(name: str) -> str:
        return files(__name__).joinpath(name).read_text("utf-8")

    scripts = "\n".join(read(f"{name}.js") for name in _SCRIPTS)
    return read("preview.html").replace("/* style */", read("preview.css")).replace("/* scripts */", scripts)
