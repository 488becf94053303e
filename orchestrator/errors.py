"""The error that a person can cure."""


class InputError(Exception):
    """Bad usage or input. Each problem names the file, the place and the cure."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)
