"""One sentence for each finding."""

from django.utils.translation import gettext_lazy as _

from guard.engine import Finding
from guard.wording.labels import reason_label

_LONGEST_TARGET = 160

# Reason, then variant. The first variant of a reason also serves for one that is not listed.
_SENTENCES = {
    "apagar_o_reiniciar": {
        "": _("WARNING: this will shut down or restart the computer."),
        "logoff": _("WARNING: this will end the user's session on the computer."),
        "sleep": _("WARNING: this will put the computer to sleep."),
    },
    "borrar_lo_suyo": {
        "": _("WARNING: this will delete or move %(target)s, which JMAX needs."),
        "change": _("WARNING: this will change %(target)s, which belongs to JMAX."),
        "name": _("WARNING: this will delete %(target)s, which has the name of one of JMAX's own files."),
        "uninstall": _("WARNING: this will uninstall %(target)s, and JMAX will stop working."),
        "command": _("WARNING: this will run %(target)s, a command for JMAX's owner only."),
        "secrets": _("WARNING: this will read JMAX's secrets or database: %(target)s."),
        "dashboard": _("WARNING: this will open JMAX's dashboard, where the guard is set: %(target)s."),
        "hooks": _("WARNING: this will change %(target)s, which can switch off JMAX's hooks."),
        "unguarded": _("WARNING: this will start an agent without JMAX's hooks: %(target)s."),
    },
    "borrar_del_sistema": {
        "": _("WARNING: this will delete or move %(target)s, which is part of the system."),
        "home": _("WARNING: this will delete or move a user's whole home folder: %(target)s."),
        "drive": _("WARNING: this will delete a whole drive: %(target)s."),
        "boot": _("WARNING: this will empty or replace %(target)s, which boot or login needs."),
        "permissions": _("WARNING: this will change the permissions of everything in %(target)s."),
    },
    "borrado_masivo": {
        "": _("WARNING: this will delete %(target)s and everything in it."),
        "wildcard": _("WARNING: this will delete everything that matches %(target)s."),
        "listing": _("WARNING: this will delete a whole list of files from %(target)s."),
    },
    "formatear_disco": {
        "": _("WARNING: this will format or repartition a disk: %(target)s."),
        "raw": _("WARNING: this will write straight onto the disk %(target)s."),
    },
    "matar_su_propio_proceso": {
        "": _("WARNING: this will end processes that may include JMAX's own: %(target)s."),
        "all": _("WARNING: this will end all of a user's processes, which may include JMAX's own."),
        "service": _("WARNING: this will stop JMAX's own service: %(target)s."),
    },
    "registro_critico": {
        "": _("WARNING: this will change a critical part of the Windows registry: %(target)s."),
        "delete": _("WARNING: this will delete from the Windows registry: %(target)s."),
    },
    "no_analizable": {
        "": _("WARNING: JMAX could not read a part of this action that names %(target)s."),
        "timeout": _("WARNING: JMAX ran out of time reading this action, so it may do anything."),
        "failure": _("WARNING: JMAX could not finish reading this action, so it may do anything."),
        "interactive": _(
            "WARNING: this will open an interactive shell (%(target)s), and JMAX will not see what is typed."
        ),
    },
    "formatear_volumen": {"": _("Forbidden: formatting a volume (%(target)s).")},
    "borrar_usuario": {"": _("Forbidden: deleting a user of the computer (%(target)s).")},
    "abrir_politica_de_ejecucion": {
        "": _("Forbidden: loosening PowerShell's execution policy (%(target)s).")
    },
    "descargar_y_ejecutar": {
        "": _("Forbidden: running code straight from a download (%(target)s)."),
        "save": _("Forbidden: downloading a file with %(target)s."),
    },
    "descartar_trabajo": {
        "": _("WARNING: this will discard uncommitted work: %(target)s."),
        "push": _("WARNING: this will overwrite history on the remote: %(target)s."),
        "branch": _("WARNING: this will delete a remote or unmerged branch: %(target)s."),
        "stash": _("WARNING: this will drop stashed or recoverable work: %(target)s."),
    },
    "destruir_datos": {"": _("WARNING: this will destroy data in a database: %(target)s.")},
    "borrar_volumenes": {"": _("WARNING: this will remove container or cluster data: %(target)s.")},
    "destruir_en_la_nube": {"": _("WARNING: this will destroy cloud resources: %(target)s.")},
    "exponer_secretos": {"": _("WARNING: this will read or send a secret: %(target)s.")},
    "ruta_protegida": {"": _("WARNING: this will delete, move or overwrite a protected path: %(target)s.")},
    "regla_propia": {
        "": _("WARNING: the owner wants to be asked about %(target)s."),
        "deny": _("Forbidden by the owner's rule for %(target)s."),
    },
    "encadenado": {"": _("Commands may not be chained or redirected (%(target)s).")},
    "fuera_de_lista_blanca": {"": _("%(target)s is not on the console whitelist.")},
    "fuera_de_carpetas": {
        "": _("%(target)s is outside the folders where files may be changed."),
        "unknown": _("JMAX cannot tell which folder this would change."),
    },
    "control_desactivado": {"": _("Mouse and keyboard control is switched off.")},
    "limite_excedido": {
        "": _("A limit was exceeded: %(target)s."),
        "command": _("The command is longer than the limit of 1 MB."),
        "nesting": _("The command passes the limit of 16 levels of shell inside shell."),
    },
}


def shortened(text: str) -> str:
    """On one line, and with its middle left out when it is long."""
    half = _LONGEST_TARGET // 2
    if len(text) > _LONGEST_TARGET:
        text = f"{text[:half]}…{text[-half:]}"
    return " ".join(text.split()).encode(errors="replace").decode()


def reason_sentence(finding: Finding) -> str:
    if finding.sentence:
        return finding.sentence
    variants = _SENTENCES.get(finding.reason)
    if variants is None:
        return f"{reason_label(finding.reason)}."
    target = shortened(finding.target or finding.excerpt) or "…"
    return str(variants.get(finding.variant, variants[""])) % {"target": target}
