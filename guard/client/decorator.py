"""`@guarded`: a tool function that runs only when JMAX allows the call."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

from guard.client.clients import AsyncClient, Client, Decision, Denied, Shell

F = TypeVar("F", bound=Callable[..., Any])


@overload
def guarded(function: F, /) -> F: ...
@overload
def guarded(
    *, tool: str | None = None, shell: Shell | None = None, client: Client | AsyncClient | None = None
) -> Callable[[F], F]: ...


def guarded(
    function: F | None = None,
    /,
    *,
    tool: str | None = None,
    shell: Shell | None = None,
    client: Client | AsyncClient | None = None,
) -> F | Callable[[F], F]:
    """The function's name is the tool and its parameters are the arguments. A denial raises `Denied`."""
    url, token = (client.url, client.token) if client else (None, None)

    def guard(function: F) -> F:
        name, signature = tool or function.__name__, inspect.signature(function)

        @functools.wraps(function)
        def blocking(*args: object, **kwargs: object) -> object:
            _require(Client(url, token).authorize(name, _by_name(signature, args, kwargs), shell=shell))
            return function(*args, **kwargs)

        @functools.wraps(function)
        async def awaiting(*args: object, **kwargs: object) -> object:
            arguments = _by_name(signature, args, kwargs)
            _require(await AsyncClient(url, token).authorize(name, arguments, shell=shell))
            return await function(*args, **kwargs)

        return cast(F, awaiting if inspect.iscoroutinefunction(function) else blocking)

    return guard if function is None else guard(function)


def _require(decision: Decision) -> None:
    if not decision.allowed:
        raise Denied(decision)


def _by_name(
    signature: inspect.Signature, args: tuple[object, ...], kwargs: dict[str, object]
) -> dict[str, object]:
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    named: dict[str, object] = {}
    for position, (name, value) in enumerate(bound.arguments.items()):
        if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD and not named.keys() & value:
            named.update(value)
        elif position or name not in ("self", "cls"):
            named[name] = value
    return named
