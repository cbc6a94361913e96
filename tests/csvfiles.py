import csv
import gzip


def rows_of(path):
    """Read by the standard library, so that no expected value passes through the product's own reader."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
