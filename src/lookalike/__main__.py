"""The program's entry."""

import gc
import os


def main() -> None:
    # NumPy's matrices here are small, and its threads spin: beside busy workers that stalls every search.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Modules never become garbage, and searching them for some takes a sixth of a short run.
    gc.disable()
    from lookalike import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
