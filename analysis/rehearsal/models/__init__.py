"""Rehearsing a model without fitting it thousands of times.

`moments` measures on the pool where the model's error comes from, `quick` draws studies from that and tests
them, and `passages` does the same for studies with more passages.
"""
