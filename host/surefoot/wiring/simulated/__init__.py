"""The only code in the host that sees the simulator."""
