"""What Windsurf does: its locations, limits, frontmatter, globs, activation and formats."""
