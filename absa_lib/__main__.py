import sys

from absa_lib.cli import main

sys.exit(main())
