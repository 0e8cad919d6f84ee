"""The short name of descent/rules.py, so that `from gdreg.rules import adam` works."""

import sys

from gdreg.descent import rules

sys.modules[__name__] = rules
