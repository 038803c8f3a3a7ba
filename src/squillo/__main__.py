"""`python -m squillo`, for where the `squillo` command isn't on the path."""

from squillo.cli import main

if __name__ == "__main__":
    main()
