"""A virtual LEGO NXT: its firmware byte for byte on the wire, its motors, and its body."""
