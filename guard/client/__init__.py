"""JMAX's clients. They need only the standard library."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.client.clients import AsyncClient, Client, Decision, Denied
    from guard.client.decorator import guarded
    from guard.client.transport import JmaxError

__all__ = ["AsyncClient", "Client", "Decision", "Denied", "JmaxError", "guarded"]

_MODULES = {"guarded": "decorator", "JmaxError": "transport"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """On first use, so that the hook and the commands do not pay for asyncio and http."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'clients')}"), name)
