"""Episodes of a robot under an overhead camera."""
