"""Paddle programs in the protobuf format, each with its weights."""

import sys

from paddle_files import protobuf
from paddle_programs import write_trials

write_trials(sys.argv[1], protobuf, pir=False)
