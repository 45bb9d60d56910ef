"""Ends before it connects."""

import sys

sys.exit("ImportError: no module named 'model'")
