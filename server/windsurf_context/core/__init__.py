"""What every layer shares: the model, settings, errors, files, git and screening."""
