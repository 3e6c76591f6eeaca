"""`python -m encadvisor`."""

import sys

from encadvisor.cli import main

sys.exit(main())
