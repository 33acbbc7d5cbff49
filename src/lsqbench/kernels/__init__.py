"""Numba kernels: arrays in, arrays out. docs/kernel.md is the guided tour."""
