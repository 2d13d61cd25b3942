"""What a test cannot ask of a build with sanitizers (scripts/sanitize)."""

import re

import pytest
from harness import BUILD

_CACHE = BUILD / "CMakeCache.txt"
SANITIZED = _CACHE.exists() and bool(re.search(r"^ORDEAL_SANITIZE:STRING=.", _CACHE.read_text(), re.MULTILINE))

links_the_library = pytest.mark.skipif(SANITIZED, reason="the library would need its sanitizer's runtime")
caps_address_space = pytest.mark.skipif(SANITIZED, reason="a sanitizer reserves terabytes of address space")
