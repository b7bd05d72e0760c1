"""Run folders: the record, and all that is made from it."""
