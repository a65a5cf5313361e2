"""Regular expressions, compiled when first used so that importing does not pay for them."""

import re
from functools import lru_cache
from typing import Any, AnyStr, Final

# `re`'s own cache is behind two interpreted calls, which take longer than most of our matches.
_COMPILE: Final[Any] = lru_cache(maxsize=256)(re.compile)


def regex(pattern: AnyStr) -> re.Pattern[AnyStr]:
    compiled: re.Pattern[AnyStr] = _COMPILE(pattern)
    return compiled
