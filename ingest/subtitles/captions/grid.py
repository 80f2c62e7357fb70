"""The rows of characters that closed captions are typed into."""

from dataclasses import dataclass, field

_MOST_COLUMNS = 64


@dataclass
class Grid:
    row: int = 0
    column: int = 0
    rows: dict[int, str] = field(default_factory=dict)

    @property
    def lines(self) -> list[str]:
        return [self.rows[row] for row in sorted(self.rows)]

    def write(self, text: str) -> None:
        start, end = self.column, min(self.column + len(text), _MOST_COLUMNS)
        if start < end:
            row = self.rows.get(self.row, "").ljust(start)
            self.rows[self.row] = row[:start] + text[: end - start] + row[end:]
            self.column = end

    def backspace(self) -> None:
        if self.column:
            self.column -= 1
            self.write(" ")
            self.column -= 1

    def erase_rest_of_row(self) -> None:
        self.rows[self.row] = self.rows.get(self.row, "")[: self.column]

    def roll_up(self, row_count: int) -> None:
        """The cursor's row is the lowest of `row_count`. It is left empty."""
        top = self.row - row_count + 1
        self.rows = {row - 1: text for row, text in self.rows.items() if top < row <= self.row}
        self.column = 0
