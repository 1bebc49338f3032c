"""The program's entry."""

import gc


def main() -> None:
    # Modules never become garbage, and searching them for some takes a sixth of a short run.
    gc.disable()
    from lookalike import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
