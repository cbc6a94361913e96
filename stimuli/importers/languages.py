"""Language pairs, as people write them."""

import re
from functools import lru_cache

from analysis.languages import normal_tag

PAIR = re.compile(r"([a-z]{2,3}(?:_\w+)?)[-–>]+([a-z]{2,3}(?:_\w+)?)|([a-z]{2})[_ ]?([a-z]{2})", re.I)
SEPARATE = re.compile(r"(\S+)\s*[:, ]\s*(\S+)")


@lru_cache(maxsize=256)
def language_pair(text: str) -> tuple[str, str]:
    if not text:
        return "", ""
    match = PAIR.fullmatch(text) or SEPARATE.fullmatch(text)
    if not match:
        raise ValueError(f"“{text[:40]}” is not a language pair such as cs-en or en:pt-BR")
    source, target = filter(None, match.groups())
    return normal_tag(source), normal_tag(target)
