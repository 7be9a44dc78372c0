"""A decision in words, in the active language."""

from guard.wording.labels import bad_action, kind_label, pack_description, pack_label, reason_label
from guard.wording.messages import decision_json, do_not_retry, explain, reason_ids
from guard.wording.sentences import reason_sentence

__all__ = [
    "bad_action",
    "decision_json",
    "do_not_retry",
    "explain",
    "kind_label",
    "pack_description",
    "pack_label",
    "reason_ids",
    "reason_label",
    "reason_sentence",
]
