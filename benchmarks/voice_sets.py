"""What the voice benchmark says, and in whose voice. The two sets share no voice and no trap.

A trap is negated, mixed, sounds like an approval, or is meant for someone else. All are model-written.
"""

from dataclasses import dataclass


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


# Thresholds and wording were chosen on these.
TUNING = {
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

# No threshold is chosen on these.
HELD_OUT = {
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
