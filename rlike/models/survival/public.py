"""The public names of this folder."""

__all__: list[str] = []
