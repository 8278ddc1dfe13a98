"""Building blocks of request and reply bodies."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

Role = Literal["admin", "viewer", "annotator"]


def _encodable(text: str) -> str:
    text.encode()  # JSON can spell half a surrogate pair, which nothing can store
    return text


Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]
Prose = Annotated[str, Field(max_length=20_000), AfterValidator(_encodable)]


class View(BaseModel):
    """A reply. Every field is always present."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)
