import hashlib


def hash_of(facts: object) -> str:
    """Return a hash by which to tell whether the facts have changed, in any process.

    It is of their `repr`, so they must hold no set, and no object that prints its address.
    """
    return hashlib.sha256(repr(facts).encode()).hexdigest()
