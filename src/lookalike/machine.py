"""What this machine gives us."""


def usable_cores() -> int:
    """A container's CPU quota counts too."""
    from loky import cpu_count  # slow to import, and a search needs no workers

    return int(cpu_count())
