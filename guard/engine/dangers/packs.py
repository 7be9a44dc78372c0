"""The optional packs."""

import re

from guard.engine import paths
from guard.engine.dangers.context import Context, Hit, Rules
from guard.engine.dangers.sql import destructive_statement
from guard.engine.effects import MAYBE, Does, Effect, Step

REASONS = {
    "git": "descartar_trabajo",
    "databases": "destruir_datos",
    "containers": "borrar_volumenes",
    "cloud": "destruir_en_la_nube",
    "secrets": "exponer_secretos",
}
_PACK_OF = {
    Does.DISCARD_WORK: "git",
    Does.WIPE_DATABASE: "databases",
    Does.REMOVE_CONTAINER_DATA: "containers",
    Does.DESTROY_CLOUD: "cloud",
}
_SECRET_FILE = re.compile(
    r"""/(?:\.env(?:[.*][^/]*)?|[^/]+\.env|id_(?:rsa|dsa|ecdsa|ed25519|\*)[^/]*|ssh_host_\w+_key
    |[^/]*\.(?:key|p12|pfx|ppk|jks|pem)|\.ssh/(?!config|known_hosts|authorized_keys)[^/]+
    |\.aws/(?:credentials|\*|sso/cache/.*)|\.azure/[^/]*(?:token|\*)[^/]*|gcloud/(?:[^/]*(?:credentials|tokens)[^/]*(?:/.*)?|\*)
    |\.kube/config|\.docker/config\.json|\.netrc|\.git-credentials|\.pgpass|\.pypirc|gh/hosts\.yml
    |credentials\.tfrc\.json|service[-_]account[^/]*\.json|private-keys-v1\.d(?:/.*)?)$""",
    re.VERBOSE,
)
_SECRET_FOLDER = re.compile(r"/(?:\.ssh|\.aws|\.azure|\.kube|\.gnupg|\.config/gcloud)$")
_PUBLIC = re.compile(
    r"\.pub$|[./](?:example|sample|template|dist|defaults|schema)(?:\.env)?$"
    r"|(?:cert|chain|public|pub|csr|crt|bundle|[/_-]ca|dhparam)[^/]*\.(?:pem|key)$"
)


def _in_a_pack(effect: Effect, step: Step, context: Context) -> Hit | None:
    pack = _PACK_OF[effect.does]
    return Hit(REASONS[pack], effect.target, effect.variant) if pack in context.policy.packs else None


def _sql(effect: Effect, step: Step, context: Context) -> Hit | None:
    if "databases" not in context.policy.packs:
        return None
    statement = destructive_statement(effect.target, effect.variant, context.reading)
    return Hit(REASONS["databases"], statement) if statement else None


def _secrets(effect: Effect, step: Step, context: Context) -> Hit | None:
    file = effect.file
    # A program that is only handed a key, like `ssh -i`, uses it without showing it.
    if file is None or effect.variant == MAYBE or "secrets" not in context.policy.packs:
        return None
    path = paths.key(f"{file.path}/{file.named}" if file.named else file.path)[-300:]
    secret = _SECRET_FILE.search(path) or (file.recursive and _SECRET_FOLDER.search(path))
    return Hit(REASONS["secrets"], file.path) if secret and not _PUBLIC.search(path) else None


RULES: Rules = [(_PACK_OF, _in_a_pack), ({Does.RUN_SQL}, _sql), ({Does.READ}, _secrets)]
