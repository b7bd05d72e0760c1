"""`report.html`: one self-contained page, made from the run folder alone."""
