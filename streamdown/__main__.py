"""`python -m streamdown` is the command."""

import sys

from streamdown.cli import main

if __name__ == "__main__":
    sys.exit(main())
