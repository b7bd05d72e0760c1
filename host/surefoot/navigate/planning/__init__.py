"""Value iteration by stencil sweeps, with no transition matrix."""
