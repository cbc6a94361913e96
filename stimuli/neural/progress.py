import sys

from tqdm import tqdm


def progress_bar(title: str, total: int, unit: str = "sentences") -> tqdm:
    """Unlike other commands, these run for minutes, so a log gets an update now and then too."""
    seconds = 0.5 if sys.stderr.isatty() else 15
    return tqdm(
        desc=title, total=total, unit=f" {unit}", delay=1, mininterval=seconds, maxinterval=60, smoothing=0
    )
