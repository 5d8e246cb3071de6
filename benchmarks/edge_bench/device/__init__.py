"""`edge-copilot bench`: whether a model is right, and quick enough, on this device."""
