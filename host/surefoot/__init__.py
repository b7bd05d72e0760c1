"""Teach a small robot to cross ground it has never driven on, in a handful of trials."""
