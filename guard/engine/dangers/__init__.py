"""Rows 1 and 2 of the table: what is forbidden, and what is a vital danger. Rules look only at effects."""

from collections.abc import Iterator

from guard.engine.dangers import files, machine, own, owner, packs, processes
from guard.engine.dangers.context import Context, Hit, Rule
from guard.engine.decision import Finding
from guard.engine.effects import Does, Step
from guard.engine.words import shown

FORBIDDEN = ("formatear_volumen", "borrar_usuario", "abrir_politica_de_ejecucion", "descargar_y_ejecutar")
VITAL = (
    "apagar_o_reiniciar",
    "borrar_lo_suyo",
    "borrar_del_sistema",
    "borrado_masivo",
    "formatear_disco",
    "matar_su_propio_proceso",
    "registro_critico",
    "regla_propia",
    "ruta_protegida",
    *packs.REASONS.values(),
    "no_analizable",
)
_GRAVITY = {reason: rank for rank, reason in enumerate((*FORBIDDEN, *VITAL))}
_MOST_FINDINGS_OF_A_REASON = 20

_ALL_RULES = (*machine.RULES, *own.RULES, *files.RULES, *processes.RULES, *owner.RULES, *packs.RULES)
_RULES: dict[Does, list[Rule]] = {
    does: [rule for kinds, rule in _ALL_RULES if does in kinds] for does in Does
}


def is_forbidden(finding: Finding) -> bool:
    return finding.reason in FORBIDDEN or (finding.reason, finding.variant) == ("regla_propia", "deny")


def _hits(step: Step, context: Context) -> Iterator[Hit]:
    if context.policy.rules and step.typed:
        yield from map(owner.broken, context.lookup.command_rules.matches(step))
    for effect in step.effects:
        context.reading.tick()
        for rule in _RULES[effect.does]:
            if hit := rule(effect, step, context):
                yield hit


def collect(tool: str, context: Context, findings: list[Finding]) -> None:
    """Adds to `findings` as it goes, so that what was found survives running out of time."""
    seen: dict[str, set[Hit]] = {}

    def add(hit: Hit, excerpt: str) -> None:
        alike = seen.setdefault(hit.reason + hit.variant, set())
        if hit not in alike and len(alike) < _MOST_FINDINGS_OF_A_REASON:
            alike.add(hit)
            findings.append(
                Finding(
                    hit.reason, shown(hit.target[:2000]), hit.variant, shown(excerpt[:2000]), hit.sentence
                )
            )

    for rule in context.lookup.tool_rules.matches(tool):
        add(owner.broken(rule), tool)
    for step in context.reading.steps:
        context.reading.tick()
        for hit in _hits(step, context):
            add(hit, step.excerpt)


def gravest_first(findings: list[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: (not is_forbidden(finding), _GRAVITY[finding.reason])))
