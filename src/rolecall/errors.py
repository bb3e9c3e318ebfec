"""The one exception that bad input raises."""


class RolecallError(ValueError):
    """Input that Rolecall cannot use. The message names the cause and, where there is one, the mend."""
