"""Messages and framing shared by the host and the robot. No I/O; runs on MicroPython."""
