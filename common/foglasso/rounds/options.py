"""What a user may ask of a selection."""

from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from foglasso.errors import InputError

Mode: TypeAlias = Literal["exact", "one-shot", "pruned"]


class Options(BaseModel):
    """The size of a selection, its penalty, and how it is found."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    k: int | None = Field(None, ge=1, description="How many channels, or groups, to select.")
    alpha: float | None = Field(None, gt=0, description="The penalty, on scikit-learn's scale.")
    mode: Mode = Field("exact", description="The algorithm.")
    l1_ratio: float = Field(1.0, gt=0, le=1, description="Below 1, the elastic net.")
    refit: float = Field(
        0.5, ge=0, le=1, description="How far `coef` lies from the Lasso towards least squares."
    )

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if self.k is not None and self.alpha is not None:
            raise ValueError("give k or alpha, not both")
        if self.mode == "pruned" and self.alpha is not None:
            raise ValueError("mode pruned takes k, not alpha")
        return self

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Options from a caller's values, or an `InputError` that names the first bad one."""
        try:
            return cls(**values)
        except ValidationError as error:
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
            if fault["loc"]:
                reason = f"{fault['loc'][0]} {reason}, not {fault['input']!r}"
            raise InputError(reason) from None
