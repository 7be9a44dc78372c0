"""Short names for reasons, kinds of tool and packs."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext

from guard.engine import BadAction

_REASONS = {
    "apagar_o_reiniciar": _("Shutdown or restart"),
    "borrar_lo_suyo": _("Touches JMAX itself"),
    "borrar_del_sistema": _("Damages the system"),
    "borrado_masivo": _("Mass deletion"),
    "formatear_disco": _("Formats a disk"),
    "matar_su_propio_proceso": _("Ends JMAX's process"),
    "registro_critico": _("Critical registry change"),
    "no_analizable": _("Could not be read"),
    "formatear_volumen": _("Formats a volume"),
    "borrar_usuario": _("Deletes a user"),
    "abrir_politica_de_ejecucion": _("Loosens execution policy"),
    "descargar_y_ejecutar": _("Download and run"),
    "encadenado": _("Chained commands"),
    "fuera_de_lista_blanca": _("Not on the whitelist"),
    "fuera_de_carpetas": _("Outside allowed folders"),
    "control_desactivado": _("Control is off"),
    "limite_excedido": _("Limit exceeded"),
    "rechazado": _("The owner said no"),
    "sin_respuesta": _("No answer in time"),
    "retirado": _("Withdrawn"),
    "fallo_de_base_de_datos": _("Database failure"),
    "descartar_trabajo": _("Discards Git work"),
    "destruir_datos": _("Destroys database data"),
    "borrar_volumenes": _("Removes container data"),
    "destruir_en_la_nube": _("Destroys cloud resources"),
    "exponer_secretos": _("Exposes secrets"),
    "ruta_protegida": _("Protected path"),
    "regla_propia": _("Owner's rule"),
}

_PACKS = {
    "git": (
        _("Git work"),
        _(
            "Asks before discarding uncommitted work, forcing a push, deleting remote or unmerged branches, "
            "or dropping stashes."
        ),
    ),
    "databases": (
        _("Databases"),
        _("Asks before DROP, TRUNCATE, a DELETE or UPDATE with no WHERE, a flush, or a framework's reset."),
    ),
    "containers": (
        _("Containers"),
        _(
            "Asks before removing volumes, pruning, deleting Kubernetes namespaces or volumes, "
            "or uninstalling a Helm release."
        ),
    ),
    "cloud": (
        _("Cloud resources"),
        _(
            "Asks before terraform destroy, and before deleting buckets, instances, databases "
            "or repositories."
        ),
    ),
    "secrets": (
        _("Keys and credentials"),
        _("Asks before reading or sending private keys, cloud credentials or .env files."),
    ),
}

_BAD_FIELDS = {
    "action": _('An action is a JSON object with "tool" and "args".'),
    "tool": _('"tool" must be the name of a tool, of up to 500 characters.'),
    "args": _('"args" must be a JSON object.'),
    "shell": _('"shell" must be bash, powershell or cmd.'),
    "cwd": _('"cwd" must be the path of a folder.'),
}


def reason_label(reason_id: str) -> str:
    return str(_REASONS[reason_id]) if reason_id in _REASONS else reason_id


def kind_label(kind: str) -> str:
    labels = {
        "read": pgettext("kind of tool", "Reads"),
        "write": pgettext("kind of tool", "Writes"),
        "delete": pgettext("kind of tool", "Deletes"),
        "send": pgettext("kind of tool", "Sends"),
        "execute": pgettext("kind of tool", "Executes"),
        "control": pgettext("kind of tool", "Mouse and keyboard"),
        "unknown": pgettext("kind of tool", "Unknown"),
    }
    return labels.get(kind, kind)


def pack_label(name: str) -> str:
    return str(_PACKS[name][0]) if name in _PACKS else name


def pack_description(name: str) -> str:
    return str(_PACKS[name][1]) if name in _PACKS else ""


def bad_action(error: BadAction) -> str:
    return str(_BAD_FIELDS[error.field])
