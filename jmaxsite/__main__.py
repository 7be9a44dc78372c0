import sys

from jmaxsite.cli import main

sys.exit(main())
