"""Work in the field: recording, correcting and changing rules, each as an entry in the log."""
