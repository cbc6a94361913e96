import sys

from tqdm import tqdm


def progress_bar(title: str, total: int, unit: str = "sentences") -> tqdm:
    """A log gets a line now and then, where a terminal gets a moving bar."""
    seconds = 0.5 if sys.stderr.isatty() else 15
    return tqdm(
        desc=title, total=total, unit=f" {unit}", delay=1, mininterval=seconds, maxinterval=60, smoothing=0
    )
