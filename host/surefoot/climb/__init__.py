"""Learning to climb: qualitative models, planning on them, and refinement by trials."""
