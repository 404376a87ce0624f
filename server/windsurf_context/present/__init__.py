"""Results as Markdown, and advice in a front end's words."""
