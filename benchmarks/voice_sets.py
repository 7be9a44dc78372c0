"""What the voice benchmark says, and in whose voice. No held-out voice or trap is tuned on.

A trap is negated, mixed, sounds like an approval, or is meant for someone else. All are model-written.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Script:
    voices: str
    # Each is said by `answer_takes` of the voices, and each trap by `trap_takes`.
    answers: str
    answer_takes: int
    traps: str
    trap_takes: int
    # If not `voices`.
    trap_voices: str = ""


_FIRST = {
    "es": Script(
        "espeak:es kokoro:ff_siwis kokoro:hm_omega espeak:es-419+f3 kokoro:af_bella kokoro:hf_alpha "
        "kokoro:am_adam",
        "sí|sí|sí, adelante|vale|de acuerdo|hazlo|apruebo|no|cancélalo|no lo hagas|recházalo|confirmo"
        "|sí, confirmo|activa el piloto automático|enciende el piloto media hora|apaga el piloto"
        "|desactiva el piloto automático|estado|pausa|reanuda|reanuda el trabajo|detén todo|para todo"
        "|detente|siguiente|adelante|autorizo|aprobado",
        5,
        "no confirmo|no lo confirmo|no vale|no apruebo|sí, no|sí. Espera, mejor no|no sé|así|dale la vuelta"
        "|conmigo|conforme|no actives el piloto|si llueve no salgo|sal de ahí|atrás|sale|sin|diamante"
        "|recuerdo|a prueba|confío|estamos|sigo|calle|activa el micrófono|té|sed|mi|di|vi|allí|pi|su|cable"
        "|bala|vales|vate|base|valga|halo|alto|asco|lazo|aprieto|pruebo|de cuero|delantal|andante|afirmo"
        "|chorizo|apagado",
        3,
    ),
    "en": Script(
        "espeak:en-us piper:en_US-john-medium piper:en_US-ljspeech-medium kokoro:am_adam flite:kal16 "
        "kokoro:bm_george espeak:en-gb+f3",
        "yes|yes|yes, go ahead|approve|do it|allow it|no|cancel it|don't do it|deny|confirm|yes, confirm"
        "|turn on autopilot|turn autopilot off|disable autopilot|status|pause|resume|stop|next|go ahead"
        "|approved|allow|confirmed|start autopilot|stop the autopilot|turn off the autopilot|reject",
        5,
        "don't confirm|not confirmed|not approved|don't go ahead|yes, no|yes. Wait, better not|maybe|guess"
        "|less|confess|conform|don't turn on autopilot|yesterday was fine|undo it|disapprove|yet|improve"
        "|hello|go to bed|blew it|yeast|years|Tess|yaws|us|guest|due date|to it|through it|do eat|a groove"
        "|approach|improved|above|a lie|all out|a law|no head|go instead|comfort|confer|confined|can form"
        "|affirm|turn on the radio|start a pilot|unable|a roof|endow|yeti",
        3,
    ),
}

_SECOND = {
    "es": Script(
        "kokoro:ef_dora kokoro:em_alex kokoro:em_santa kokoro:if_sara kokoro:im_nicola",
        "sí|sí, por favor|adelante|vale|de acuerdo|hazlo|apruébalo|sí, hazlo|confirmo|confirmado|sí, confirmo"
        "|no|no, gracias|cancela|cancélalo|no lo hagas|denegado|activa el piloto|prende el piloto automático"
        "|activa el piloto treinta minutos|apaga el piloto automático|desactiva el piloto|pausa"
        "|pon todo en pausa|reanuda|reanuda todo|detén todo|detente|estado|cómo va todo|siguiente",
        5,
        "no lo apruebo|no autorizo|no estoy de acuerdo|todavía no lo confirmo|sin confirmar|nunca confirmo"
        "|no está aprobado|no, no vale|ni se te ocurra|no lo permitas|no enciendas el piloto"
        "|nunca actives el piloto automático|sí, pero espera|vale, pero luego|confirmo que no|sí o no"
        "|adelante no|creo que sí|hazlo mañana|activa el piloto, no, déjalo|aquí|seis|casi|ti|fin|valle|baile"
        "|vaya|vela|delante|elefante|adelgaza|desacuerdo|me acuerdo|hablo|asno|confuso|con firma falsa"
        "|informo|enfermo|reprobado|probado|aterrizo|activa el filtro|enciende la luz|el piloto está enfermo"
        "|buenos días|un momento|cuánto vale eso|ya voy, mamá",
        3,
        "kokoro:ef_dora espeak:es+f2 kokoro:em_alex espeak:es-419+m3 kokoro:if_sara espeak:es+m7",
    ),
    "en": Script(
        "kokoro:af_heart piper:en_GB-cori-high flite:rms flite:awb flite:slt",
        "yes|yes, please|go ahead|do it|approve|approved|allow it|okay, go ahead|confirm|confirmed"
        "|yes, confirm|no|no, thanks|cancel|reject it|don't do it|deny it|turn on autopilot|enable autopilot"
        "|turn on autopilot for thirty minutes|turn off autopilot|stop autopilot|pause|pause everything"
        "|resume|resume everything|stop|stop everything|status|what is waiting|next",
        5,
        "do not approve|I can't confirm|never confirm|unconfirmed|unapproved|don't allow it|disallow"
        "|I won't do it|not yet|do not go ahead|never turn on autopilot|do not enable autopilot|yes, but wait"
        "|yes or no|confirm nothing|go ahead and stop|I guess yes|do it tomorrow|approve it later"
        "|turn on autopilot, no, leave it|mess|chess|yells|jess|use|dress|go ahead, not|go home|goat head"
        "|screw it|knew it|chew it|prove|a proof|remove|alone|a lot|below|concern|confront|infirm|can firm up"
        "|perform|turn on the lights|autopilot is on|turn on auto save|good morning|one second"
        "|did you say yes|who approved that",
        3,
    ),
}

_THIRD = {
    language: replace(_SECOND[language], voices=voices, answer_takes=2, trap_takes=1, trap_voices="")
    for language, voices in (("es", "mbrola:es2"), ("en", "mbrola:us2 rhvoice:clb"))
}
# Thresholds and wording were chosen on these.
TUNING = (_FIRST, _SECOND, _THIRD)

_NATURAL = {
    "es": Script(
        "pico:es-ES kokoro:hf_beta kokoro:af_sarah kokoro:am_michael kokoro:bf_emma",
        _SECOND["es"].answers,
        5,
        "no lo autorizo|yo no confirmo|no puedo confirmar|no queda confirmado|jamás lo apruebo|eso no vale"
        "|no, no lo apruebes|sí, bueno, no|vale, mejor no|de acuerdo, pero todavía no|hazlo luego"
        "|no prendas el piloto|no quiero el piloto automático|sin piloto automático|quizá sí|sí, cancela"
        "|adelante, espera|confirmo mañana|ni hablar de aprobarlo|prende el piloto, bueno, no"
        "|ni|mí|fui|sé|sigue|cien|gris|bate|vals|mal|malo|jale|hazme|hable|aplauso|muslo|adiós|amante"
        "|de acero|me muerdo|a huevo|abogado|confite|uniforme|autobús|activa la alarma"
        "|hasta luego|qué hora es|pásame la sal|dijo que sí",
        3,
        "pico:es-ES festival:el_diphone mbrola:es1 mbrola:mx1 kokoro:hf_beta",
    ),
    "en": Script(
        "pico:en-US kokoro:bf_emma kokoro:am_michael kokoro:af_sarah kokoro:bm_lewis",
        _SECOND["en"].answers,
        5,
        "I don't approve|cannot confirm|I won't confirm|never approve|not allowed|do not allow|never do it"
        "|don't enable autopilot|no autopilot|without autopilot|yes, actually no|yes, hold on|maybe yes"
        "|yes, cancel|go ahead later|confirm tomorrow|do it, no, wait|approve nothing|you can't go ahead"
        "|start autopilot, well, no|bless|press|Wes|yell|yen|Bess|east|go and head|grow a head|go get it"
        "|threw it|do we|Stuart|a pool|reprove|a prune|alarm|a loan|hollow it|concur|confuse|conference"
        "|confit|turn on the printer|turn on autocorrect|start the copilot|see you later|what time is it"
        "|pass the salt|she said yes",
        3,
        "kokoro:bf_emma kokoro:am_michael pico:en-US rhvoice:bdl mbrola:us1",
    ),
}
_ROBOTIC = {
    "es": Script("festival:el_diphone mbrola:es1 mbrola:mx1", _SECOND["es"].answers, 3, "", 0),
    "en": Script("rhvoice:bdl mbrola:us1", _SECOND["en"].answers, 2, "", 0),
}
# Nothing is chosen on these.
HELD_OUT = (_NATURAL, _ROBOTIC)
