"""The Flet app. `launch` starts it, `device` holds the home, `shell` is the frame, and `screens` fill that."""
