"""How kernels are compiled, cached and kept safe across a fork."""
