"""What an operator can set, each as `KGAUDIT_<NAME>`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KGAUDIT_", env_ignore_empty=True, hide_input_in_errors=True)

    admin_token: SecretStr | None = None
    data: Path = Path("kgaudit-data")
    database_url: SecretStr | None = None
    bus_url: SecretStr | None = None
    cors_origins: Annotated[list[str], NoDecode] = []
    allow_private_targets: bool = False
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @property
    def database(self) -> str | Path:
        """A URL, or the SQLite file as a path, in which no character has a special meaning."""
        if self.database_url:
            return self.database_url.get_secret_value()
        return self.data.resolve() / "kgaudit.db"
