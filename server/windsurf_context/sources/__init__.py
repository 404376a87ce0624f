"""The disk becomes sources: the walk, the gates, and how each file is read."""
