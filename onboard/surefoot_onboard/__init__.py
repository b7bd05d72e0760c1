"""The executor that runs on the tracked robot, under MicroPython."""
