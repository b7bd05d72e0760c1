"""Setting up a real robot and camera."""
