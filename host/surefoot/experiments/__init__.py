"""Whole experiments: devices, learners and a run folder, however the devices were wired."""
