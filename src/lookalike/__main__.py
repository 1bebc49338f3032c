"""The program's entry."""

import os

from lookalike.startup import import_for_good


def main() -> None:
    # NumPy's matrices here are small, and its threads spin: beside busy workers that stalls every search.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import_for_good("lookalike.cli").main()


if __name__ == "__main__":
    main()
