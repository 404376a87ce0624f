"""The disk becomes sources: where Windsurf keeps things, and how each file is read."""
