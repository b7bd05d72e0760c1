"""Run folders: the record, and the learners and histories that are rebuilt from it."""
