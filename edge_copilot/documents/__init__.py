"""Reading manuals, procedures and reports: their sections, values and facts."""
