"""SQLite: the schema and its migrations, records, the history of imports, and the search index."""

from sqlite3 import Connection as Database

__all__ = ["Database"]
