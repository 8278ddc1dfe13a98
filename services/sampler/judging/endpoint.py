"""Where models run. Only the operator's environment says so: no request can name an address or see a key."""

import hashlib
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError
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
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            raise UserError(f"{fault['loc'][0]} cannot be used. {fault['msg']}.") from None

    @classmethod
    def configured(cls) -> Self:
        """Raises unless the environment names an endpoint."""
        endpoint = cls.read()
        try:
            parts = urlsplit(endpoint.url)
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not sound:
            raise UserError("OPENAI_BASE_URL must be an address such as http://localhost:11434/v1.")
        if endpoint.url == OPENAI and endpoint.api_key is None:
            raise UserError(
                "A judge needs an endpoint. Where the server runs, set OPENAI_API_KEY, or set OPENAI_BASE_URL to "
                "another OpenAI-compatible server, such as http://localhost:11434/v1 for Ollama."
            )
        return endpoint
