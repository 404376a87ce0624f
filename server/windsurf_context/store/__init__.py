"""SQLite: the schema and its migrations, records, the history of imports, and the search index."""
