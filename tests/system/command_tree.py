"""The commands and flags, as --help gives them."""

import re
from functools import cache

from harness import ordeal


@cache
def commands():
    listing = ordeal("--help", expect=0).stdout.partition("Subcommands:\n")[2].partition("\n\n")[0]
    return re.findall(r"^  (\w+)", listing, flags=re.M)


@cache
def flags(*command):
    names = re.findall(r"^  (-[-\w,]+)", ordeal(*command, "--help", expect=0).stdout, flags=re.M)
    return ",".join(names).split(",")
