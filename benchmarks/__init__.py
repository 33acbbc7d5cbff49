"""The asv suite. docs/benchmarks.md says how to run it and add to it."""
