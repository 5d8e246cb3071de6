"""Coverage-guided fuzzing of what reads untrusted text and bytes. It needs `pip install atheris`."""
