from tests.importing.conftest import load

__all__ = ["load"]
