"""Checks the arguments of `advise`, before any work starts."""

from encadvisor.request.arguments import Request
from encadvisor.request.checks import check_flags, check_options

__all__ = ["Request", "check_flags", "check_options"]
