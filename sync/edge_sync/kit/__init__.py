"""A folder for a USB stick, from which a device that is never online installs everything."""
