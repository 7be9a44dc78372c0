"""The dashboard and the panels that it refreshes."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from guard.live.gate import gate
from guard.web.cards import card_html


@require_GET
def dashboard(request: HttpRequest) -> HttpResponse:
    return render(
        request, "dashboard.html", {"cards": [card_html(prompt) for prompt in gate.prompts.waiting()]}
    )
