"""Paddle programs in PIR's JSON, each with its weights."""

import sys

from paddle_files import pir
from paddle_programs import write_trials

write_trials(sys.argv[1], pir, pir=True)
