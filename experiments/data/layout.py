"""What the user says where a file of arrays does not."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """The options of `dataset=files` for arrays and sheets."""

    images: str | None = None  #: the variable or column with the images
    labels: str | None = None  #: the variable or column with the people
    axis: int | None = None  #: the axis that counts the images
    person_axis: int | None = None  #: the axis that counts the people, where there are no labels
    shape: tuple[int, int] | None = None  #: the height and width of flat images
    order: str | None = None  #: "column" or "row": how flat images were flattened
    matlab: bool = False  #: whether the file is MATLAB's, which flattens by column, stacks last and counts from 1

    @property
    def flat_order(self) -> str:
        """The user's `order`, or else the format's."""
        return self.order or ("column" if self.matlab else "row")
