"""Sources become items: split, titled and classified."""
