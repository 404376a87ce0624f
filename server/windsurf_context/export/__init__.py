"""The store becomes another tool's files: one module for each target, and one writer for all."""
