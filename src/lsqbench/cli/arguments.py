"""Options that can be repeated or hold a list."""

from collections.abc import Iterable


def split(values: Iterable[str] | None) -> list[str]:
    """`--x a,b --x c` is a, b and c."""
    return list(dict.fromkeys(part.strip() for value in values or () for part in value.split(",")))


def numbers(option: str, values: Iterable[str] | None) -> list[float]:
    try:
        return list(dict.fromkeys(map(float, split(values))))
    except ValueError as error:
        raise ValueError(f"{option} takes numbers: {error}") from None
