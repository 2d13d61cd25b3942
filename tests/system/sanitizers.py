"""What a test cannot ask of a build with sanitizers (scripts/sanitize)."""

import re

import pytest
from harness import BUILD

_CACHE = BUILD / "CMakeCache.txt"
_NAMES = "".join(re.findall(r"^ORDEAL_SANITIZE:STRING=(.*)", _CACHE.read_text() if _CACHE.exists() else "", re.M))
SANITIZED = bool(_NAMES)

links_the_library = pytest.mark.skipif(SANITIZED, reason="the library would need its sanitizer's runtime")
signals_a_stuck_run = pytest.mark.skipif("thread" in _NAMES, reason="TSan holds a signal back until fputs returns")
caps_address_space = pytest.mark.skipif(SANITIZED, reason="a sanitizer reserves terabytes of address space")
