from datetime import datetime

from django import template
from django.utils import timezone

from guard import wording
from guard.display import number, one_line
from guard.live import sentences
from guard.live.gate import gate
from guard.offers import offers_for

register = template.Library()

register.filter("reason_label", wording.reason_label)
register.filter("kind_label", wording.kind_label)
register.filter("channel_label", sentences.channel_label)
register.filter("duration", sentences.duration)
register.filter("one_line", one_line)
register.filter("offers", offers_for)
register.filter("number", number)
register.filter("decider", sentences.decider)


@register.filter
def ago(moment: datetime) -> str:
    return sentences.ago((timezone.now() - moment).total_seconds())


@register.simple_tag
def autopilot_is_on() -> bool:
    return gate.switch.is_on
