"""`python -m xl_conformal` is `xl-conformal`."""

from .cli import run

if __name__ == "__main__":
    run()
