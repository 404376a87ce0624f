"""The MCP front end: tools, resources, prompts and the preview page."""
