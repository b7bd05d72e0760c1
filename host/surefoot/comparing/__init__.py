"""Several learners over many seeds: what is run, what is kept, and what is made of it."""
