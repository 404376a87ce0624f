"""Sources become items: screened, split, titled and classified."""
