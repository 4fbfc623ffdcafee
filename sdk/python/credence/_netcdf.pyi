Values = str | list[str] | tuple[str, bytearray]
Variable = tuple[list[tuple[str, int]], Values, dict[str, Values]]


def read(path: str) -> dict[str, tuple[dict[str, Variable], dict[str, Values]]]: ...
