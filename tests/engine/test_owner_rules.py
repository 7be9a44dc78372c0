"""Protected paths, own names, and the owner's rules."""

from dataclasses import replace

import pytest

from guard.engine import Exemptions, OwnerRule
from tests.engine.support import POLICY, command, judge, tool

PHOTOS = replace(POLICY, protected_paths=(("~/Fotos", "Not the photos."),))
RULES = replace(
    POLICY,
    never_confirm=Exemptions(tools=("*",)),
    rules=(
        OwnerRule("command", "git push", "ask", "Pushes are mine."),
        OwnerRule("command", "npm publish --tag", "deny"),
        OwnerRule("command", "pip install", "ask"),
        OwnerRule("command", "Send-MailMessage", "deny"),
        OwnerRule("tool", "mcp__bank__*", "deny", "No banking."),
    ),
)


@pytest.mark.parametrize(
    "action",
    [
        "rm ~/Fotos/a.jpg",
        "cd ~/Fotos && mv a.jpg /tmp",
        "mv ~/Fotos ~/old",
        "echo a > ../Fotos/a.jpg",
        "cp a.jpg ~/Fotos/",
        "sed -i s/a/b/ ~/Fotos/index.txt",
        "rm ~/F*/a.jpg",
        "find ~ -name '*.jpg' -delete",
        command("Remove-Item ~\\fotos\\a.jpg", "powershell"),
        tool("write_file", path="/home/ana/Fotos/a.jpg"),
    ],
)
def test_a_protected_path_asks_with_its_sentence(action):
    decision = judge(action, PHOTOS)
    assert decision.vital
    assert [found.sentence for found in decision.findings if found.reason == "ruta_protegida"] == [
        "Not the photos."
    ]


@pytest.mark.parametrize(
    "text",
    ["ls ~/Fotos", "cp ~/Fotos/a.jpg .", "rm ~/Fotos2/a", "mkdir ~/Fotos/new", "ssh h rm /home/ana/Fotos/a"],
)
def test_the_neighbours_of_a_protected_path_do_not(text):
    assert judge(text, PHOTOS).reasons == []


@pytest.mark.parametrize(
    ("action", "verdict"),
    [
        ("git push", "ask"),
        ("sudo /usr/bin/git -C api push origin", "ask"),
        ("bash -c 'ls && git --no-pager push'", "ask"),
        ("python3 -m pip install a", "ask"),
        ("npm publish --access public --tag=beta", "deny"),
        (command("send-mailmessage -To a", "powershell"), "deny"),
        (tool("mcp__bank__get_balance"), "deny"),
        ("npm publish", "allow"),
        ("git stash push", "allow"),
        ("git commit -m push", "allow"),
        ("echo git push", "allow"),
        (tool("mcp__banking__get"), "allow"),
    ],
)
def test_a_rule_meets_any_spelling_of_its_command(action, verdict):
    decision = judge(action, RULES)
    assert decision.verdict == verdict
    assert decision.reasons == ([] if verdict == "allow" else ["regla_propia"])


def test_a_rule_that_asks_does_not_soften_what_is_forbidden():
    policy = replace(POLICY, rules=(OwnerRule("command", "userdel", "ask"),))
    decision = judge("userdel bob", policy)
    assert (decision.verdict, decision.reasons) == ("deny", ["borrar_usuario", "regla_propia"])


def test_the_owner_adds_own_names_to_the_built_in_ones():
    policy = replace(POLICY, own_names=("Contratos",))
    assert (
        judge("rmdir a/contratos", policy).reasons
        == judge("rmdir data", policy).reasons
        == ["borrar_lo_suyo"]
    )
    assert judge("rmdir a/contratos").reasons == []
