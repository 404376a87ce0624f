"""The store becomes another tool's files: their layout, and one writer for all."""
