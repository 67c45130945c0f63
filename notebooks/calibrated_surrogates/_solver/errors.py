"""What the solver raises instead of returning a number that it cannot vouch for."""


class SolverError(RuntimeError):
    """The answer could not be certified in double precision."""
