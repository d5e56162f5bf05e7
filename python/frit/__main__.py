import sys

from frit._command import main

sys.exit(main())
