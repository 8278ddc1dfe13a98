"""Where models run. Only the operator's environment says so: no request can name an address or see a key."""

import hashlib
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from ...domain.errors import UserError

OPENAI = "https://api.openai.com/v1"


class Endpoint(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, hide_input_in_errors=True)

    base_url: SecretStr = Field(SecretStr(OPENAI), validation_alias="OPENAI_BASE_URL")
    api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    concurrency: int = Field(8, ge=1, le=256, validation_alias="KGAUDIT_JUDGE_CONCURRENCY")
    timeout: float = Field(180, gt=0, validation_alias="KGAUDIT_JUDGE_TIMEOUT")
    """Seconds for one call."""

    @property
    def url(self) -> str:
        return self.base_url.get_secret_value().rstrip("/")

    @property
    def host(self) -> str:
        """Safe to show: it has no password, path or query."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def digest(self) -> str:
        """An audit keeps this, so that a restart with another environment cannot send its text somewhere else."""
        return hashlib.sha256(self.host.encode()).hexdigest()[:16]

    @classmethod
    def configured(cls) -> Self:
        """Raises unless the environment names an endpoint."""
        try:
            endpoint = cls()
            parts = urlsplit(endpoint.url)
        except ValueError as error:
            raise UserError(f"The judge's settings cannot be read: {error}") from None
        if parts.scheme not in ("http", "https") or not endpoint.host:
            raise UserError("OPENAI_BASE_URL must be an address such as http://localhost:11434/v1.")
        if endpoint.url == OPENAI and endpoint.api_key is None:
            raise UserError(
                "A judge needs an endpoint. Where the server runs, set OPENAI_API_KEY, or set OPENAI_BASE_URL to "
                "another OpenAI-compatible server, such as http://localhost:11434/v1 for Ollama."
            )
        return endpoint
