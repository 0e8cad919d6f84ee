"""`python -m gdreg` is the `gdreg` command."""

import sys

from gdreg.cli import main

if __name__ == "__main__":
    sys.exit(main())
