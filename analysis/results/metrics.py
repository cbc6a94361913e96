"""How the automatic metrics are named and read."""

METRIC_NAMES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}
LOWER_IS_BETTER = ("ter",)


def metric_name(key: str) -> str:
    return METRIC_NAMES.get(key, key)
