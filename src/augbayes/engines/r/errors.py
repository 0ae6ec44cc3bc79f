"""What can go wrong on the way to R."""

from augbayes.base.errors import AugbayesError


class RUnavailableError(AugbayesError):
    """R, bnlearn or rpy2 is missing or does not start."""


class RCapacityError(AugbayesError):
    """The work was refused, because it would stall R."""


class RError(AugbayesError):
    """R raised an error. The worker lives on."""


class RCrashError(RError):
    """The worker died. The next call starts a new one."""
