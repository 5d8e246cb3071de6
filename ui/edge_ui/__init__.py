"""Reserved for the Flet app."""
