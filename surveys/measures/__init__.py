"""Tasks' measures: worked out from the records, and cached under a hash of all that they depend on."""
