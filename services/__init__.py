"""How much of a knowledge graph is right, for the least human checking."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .client import Client
    from .domain.errors import UserError
    from .domain.inference_graphs import Verdict
    from .domain.judging import JudgeVerdict
    from .python_api import audit, check, clean, compare
    from .sampler.importing.options import ImportOptions

__all__ = ["Client", "ImportOptions", "JudgeVerdict", "UserError", "Verdict", "audit", "check", "clean", "compare"]

_HOMES = {
    "Client": ".client",
    "ImportOptions": ".sampler.importing.options",
    "JudgeVerdict": ".domain.judging",
    "UserError": ".domain.errors",
    "Verdict": ".domain.inference_graphs",
    "audit": ".python_api",
    "check": ".python_api",
    "compare": ".python_api",
    "clean": ".python_api",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
