"""Dangers that an effect is by its very kind, or by one plain fact about it."""

import re

from guard.engine.dangers.context import Context, Hit, Rules
from guard.engine.effects import Does, Effect, Step

_ALWAYS = {
    Does.POWER_OFF: "apagar_o_reiniciar",
    Does.FORMAT_DISK: "formatear_disco",
    Does.FORMAT_VOLUME: "formatear_volumen",
    Does.DELETE_USER: "borrar_usuario",
    Does.FETCH_PROGRAM: "descargar_y_ejecutar",
    Does.UNREADABLE: "no_analizable",
}
_SYSTEM_HIVE = re.compile(r"(?:^|[\\/:])(?:hklm|hkey_local_machine):?[\\/]+system(?:[\\/]|$)", re.IGNORECASE)
# Undefined and Default can both come out as RemoteSigned.
_TIGHT_POLICIES = ("restricted", "allsigned")


def _always(effect: Effect, step: Step, context: Context) -> Hit:
    return Hit(_ALWAYS[effect.does], effect.target, effect.variant)


def _registry(effect: Effect, step: Step, context: Context) -> Hit | None:
    key = effect.target.replace("/", "\\")
    if effect.does is Does.DELETE_REGISTRY:
        return Hit("registro_critico", key, "delete")
    return Hit("registro_critico", key) if _SYSTEM_HIVE.search(key) else None


def _execution_policy(effect: Effect, step: Step, context: Context) -> Hit | None:
    tight = effect.target.strip().lower() in _TIGHT_POLICIES
    return None if tight else Hit("abrir_politica_de_ejecucion", effect.target)


RULES: Rules = [
    (_ALWAYS, _always),
    ({Does.WRITE_REGISTRY, Does.DELETE_REGISTRY}, _registry),
    ({Does.SET_EXECUTION_POLICY}, _execution_policy),
]
