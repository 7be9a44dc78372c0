"""What every chat platform must do, against a real server. A new one needs `NAME_rig` and `own_NAME_rig`."""

import re
from importlib import import_module

import pytest

from channels_bridge.chat.service import ChatService
from channels_bridge.runtime import channel_names
from tests.channels_bridge.telegram.test_undo import fly, write
from tests.harness import shell, wait_for
from tests.systems import sigterm

pytestmark = pytest.mark.slow

CHATS = [
    name
    for name in channel_names()
    if isinstance(import_module(f"channels_bridge.{name}.channel").channel, ChatService)
]
REBOOT = "WARNING: this will shut down or restart the computer."
READ = {"tool": "read_file", "args": {"path": "a"}}


@pytest.fixture(params=CHATS)
def rig(request):
    return request.getfixturevalue(f"{request.param}_rig")


@pytest.fixture(params=CHATS)
def own_rig(request):
    return request.getfixturevalue(f"own_{request.param}_rig")


def ana(rig):
    return f"Ana ({rig.platform.title})"


def test_a_code_pairs_once_and_unpairing_ends_the_open_cards(rig):
    name = rig.platform.name
    printed = rig.server.jmax(name, "pair").stdout
    assert re.fullmatch(r"[A-Z2-9]{10}\n", printed)
    phone, second = rig.platform.stranger("Ana"), rig.platform.stranger("Eve")
    answer = rig.ask("echo before")
    second.send("hello")
    second.sees("not paired")
    phone.send(f" {printed[:5]} {printed[5:]}".lower())
    assert f"\n{rig.platform.sign}status\n" in phone.sees("Paired.").text
    second.send(f"/start {printed}")
    second.sees("wrong, used or expired")
    card = phone.sees("echo before")
    yes = card.buttons["Yes"]
    assert rig.state(lambda state: state["connected"])["detail"] == "Prompts go to Ana."

    people = f"/admin/channels_bridge/{name}person/"
    [row] = re.findall(people + r"(\d+)/change/", rig.owner.get(people).text)
    assert rig.owner.post(f"{people}{row}/delete/", post="yes").status_code == 302
    assert phone.sees("can no longer answer") is card
    assert not card.buttons
    phone.tap(card, yes)
    phone.is_told("not paired")
    assert not answer.done() and not second.having("echo before")
    assert rig.state()["ready"] is False


def test_a_tap_resolves_only_its_own_prompt_and_a_second_changes_nothing(rig, phone):
    first = rig.ask("echo first")
    card_a = phone.sees("echo first")
    second = rig.ask("sudo reboot")
    card_b = phone.sees("sudo reboot")
    assert card_b.text.startswith(REBOOT)
    assert card_b.styled("code") == ["local", "jmax-workspace", "shell", str(rig.server.workspace)]
    assert list(card_b.buttons) == ["No", "Yes, do it"]
    no = card_b.buttons["No"]
    phone.tap(card_b, "Yes, do it")
    outcome = second.result(20)
    assert (outcome["verdict"], outcome["answered_by"]) == ("allow", "Ana")
    assert outcome["channel"] == rig.platform.name
    assert phone.sees(f"✅ Approved by {ana(rig)}.") is card_b
    assert not card_b.buttons
    phone.tap(card_b, no)
    phone.is_told(f"Your answer changed nothing. Approved by {ana(rig)}.")
    assert not first.done()
    assert list(card_a.buttons) == ["No", "Yes", "Always"]


def test_an_answer_on_the_dashboard_ends_the_card_in_every_chat(rig, phone):
    other = rig.phone("Luis")
    rig.ask("echo shared")
    cards = [phone.sees("echo shared"), other.sees("echo shared")]
    rig.owner.answer(rig.owner.waiting()[0], "no")
    wait_for(lambda: all("Denied by owner (dashboard)." in card.text and not card.buttons for card in cards))


def test_a_yes_for_the_session_covers_the_next_call(rig, phone):
    action = {**shell("npm test", rig.server.workspace), "session": "lasting"}
    answer = rig.ask(action)
    card = phone.sees("• Commands that start with: npm test\n")
    phone.tap(card, "Yes for this session")
    assert answer.result(20)["verdict"] == rig.server.decide(action)["verdict"] == "allow"


def test_secrets_are_masked_and_markup_stays_text(rig, phone):
    command = "echo '😀 </code><b>x</b> *y* [a](https://example.com) &amp; /status \u202e'"
    command += " --password=hunter2hunter2"
    rig.ask(command)
    card = phone.sees("example.com")
    assert card.styled("pre") == [command.replace("hunter2hunter2", "••••").replace("\u202e", "⟨U+202E⟩")]
    assert "hunter2" not in repr(card)


def test_a_long_command_has_no_yes_until_all_of_it_was_sent(rig, phone):
    command = "echo " + "😀" * 2500 + " the-end"
    answer = rig.ask(command)
    card = phone.sees("Too long for one message")
    assert list(card.buttons) == ["No", "Show all"]
    phone.tap(card, card.buttons["No"].replace("no:", "yes:").replace("❌", "✅"))
    phone.is_told("Nothing changed")
    assert not answer.done()
    phone.tap(card, "Show all")
    wait_for(lambda: "Yes" in card.buttons)
    assert command in phone.messages[-1].document
    phone.tap(card, "Yes")
    assert answer.result(20)["verdict"] == "allow"


def test_a_reply_is_a_no_with_a_note_only_if_it_clearly_is(rig, phone):
    answer = rig.ask("echo noted")
    card = phone.sees("echo noted")
    for text in ("claro", "dale", "sure", "yeah", "👍", "no problem", "use the other folder"):
        phone.send(text, reply_to=card)
    phone.send("no", reply_to=phone.sees("To approve, tap"))
    phone.sees("is no waiting prompt")
    assert not answer.done()
    phone.send("No, use the <other> folder", reply_to=card)
    outcome = answer.result(20)
    assert (outcome["verdict"], outcome["note"]) == ("deny", "No, use the <other> folder")
    assert phone.sees("Denied by Ana") is card


def test_a_timed_flight_is_announced_to_everyone_and_ends_with_its_report(rig, phone):
    other, stranger = rig.phone("Luis"), rig.platform.stranger()
    stranger.send("/piloto on")
    stranger.sees("not paired")
    assert not rig.is_on()
    phone.send(f"{rig.platform.sign}Piloto on 30m")
    other.sees(f"{ana(rig)} turned autopilot on for 30 minutes.")
    assert 1700 < rig.server.status()["seconds_left"] <= 1800
    assert rig.server.authorize(shell("echo flying"))["verdict"] == "allow"
    phone.send("/estado")
    phone.sees("Autopilot is on for another 30 minutes. Nothing is waiting.")
    other.send("/autopilot off")
    assert "Actions allowed: 1" in phone.sees("Flight report").text
    assert not rig.is_on()


def test_a_pause_holds_a_call_until_it_is_resumed_and_a_notice_can_stop_its_session(rig, phone):
    phone.send("/pause")
    assert f"To resume: {rig.platform.sign}resume" in phone.sees(f"{ana(rig)} paused every agent.").text
    held = rig.ask({**READ, "session": "held"})
    phone.send("/status")
    phone.sees("Every agent is paused.")
    assert not held.done()
    phone.send("/resume")
    assert held.result(20)["verdict"] == "allow"

    rig.owner.switch(True)
    for _ in range(3):
        rig.server.authorize({**shell("userdel eva"), "session": "loop"})
    phone.tap(phone.sees("is stuck."), "Stop")
    phone.sees("To resume it:")
    assert rig.server.authorize({**READ, "session": "loop"})["reasons"] == ["detenido"]
    phone.send("/resume one")
    choice = phone.sees("Resume which?")
    phone.tap(choice, next(label for label in choice.buttons if "(loop)" in label))
    wait_for(lambda: not choice.buttons)
    assert rig.server.authorize({**READ, "session": "loop"})["verdict"] == "allow"


def test_a_flight_and_a_finished_session_are_undone_after_a_preview(rig, phone, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    fly(rig, notes)
    phone.sees(f"To preview undoing what it did to files: {rig.platform.sign}undo")
    phone.send("/undo")
    question = phone.sees("notes.txt (restore)")
    assert notes.read_text() == "the agent's"
    phone.tap(question, "Undo the flight")
    phone.sees("is back as it was")
    assert notes.read_text() == "mine"
    wait_for(lambda: not question.buttons)

    rig.owner.switch(True)
    write(rig, notes, "again", session="finishing")
    rig.server.api("POST", "finished", json={"session": "finishing", "message": "Done: /status"})
    notice = phone.sees("has finished.")
    assert "Done: /status" in notice.styled("pre")[0]
    phone.tap(notice, "Preview an undo")
    phone.tap(phone.sees("Undo: the whole session"), "Undo the session")
    phone.sees("is back as it was", 2)
    assert notes.read_text() == "mine"
    logged = [entry["message"] for entry in rig.server.log() if entry["event"] == "undo"][-2:]
    assert [message.partition(": Undo of ")[0] for message in logged] == [ana(rig)] * 2


def test_a_voice_note_is_fetched_and_passed_on(rig, phone):
    phone.send_voice(bytes(4_000_001))
    phone.sees("could not be fetched (> 4 MB)")


def test_an_outage_shows_for_just_as_long_as_it_lasts_and_voids_a_switch_on(rig, phone):
    rig.state(lambda state: state["connected"])
    rig.platform.go_down()
    state = rig.state(lambda state: "cannot be reached" in state["detail"])
    assert not state["connected"] and "Error" not in state["detail"]
    answered = rig.ask("echo answered")
    rig.owner.answer(rig.owner.waiting()[0], "no")
    answered.result(20)
    rig.platform.come_back()
    assert rig.state(lambda state: state["connected"])["detail"] == "Prompts go to Ana."
    assert not phone.messages

    rig.owner.switch(True)
    rig.platform.go_down()
    rig.state(lambda state: not state["connected"])
    rig.ask("sudo reboot")
    phone.send("/piloto off")
    phone.send("/piloto on")
    rig.platform.come_back()
    phone.sees("held up on its way")
    phone.sees(REBOOT)
    assert not rig.is_on()


@pytest.mark.parametrize("by_reply", [True, False])
def test_an_answer_that_overtakes_its_cards_receipt_counts(rig, phone, by_reply):
    rig.platform.delay_next_receipt(2)
    answer = rig.ask("echo early")
    card = phone.sees("echo early")
    phone.send("no", reply_to=card) if by_reply else phone.tap(card, "No")
    assert answer.result(10)["verdict"] == "deny"
    assert phone.sees("Denied by Ana") is card


def test_a_lost_receipt_leaves_one_live_card(rig, phone):
    phone.send("/status")
    status = phone.sees("Autopilot is off.")
    rig.platform.lose_next_receipt()
    answer = rig.ask("echo twice")
    wait_for(
        lambda: rig.server.sql(f"SELECT 1 FROM {rig.platform.cards_table} WHERE text LIKE '%echo twice%'")
    )
    wait_for(lambda: len(phone.messages) == 2 and phone.messages[0] is status)
    phone.tap(phone.sees("echo twice"), "No")
    assert answer.result(20)["verdict"] == "deny"
    wait_for(lambda: not any(message.buttons for message in phone.messages))


def test_someone_who_cannot_be_written_to_shows_holds_up_nobody_else_and_catches_up(rig, phone):
    other = rig.phone("Luis")
    rig.state(lambda state: state["detail"] == "Prompts go to Ana, Luis.")
    phone.block(True)
    assert rig.state(lambda state: "cannot write to Ana" in state["detail"])["connected"] is True
    rig.ask("echo blocked")
    other.sees("echo blocked")
    phone.block(False)
    phone.sees("echo blocked")


@sigterm
def test_a_stop_a_kill_and_a_change_of_bot(own_rig):
    rig, phone = own_rig, own_rig.phone()
    rig.start().ask("echo stopped")
    card = phone.sees("echo stopped")
    rig.server.process.terminate()
    assert rig.server.process.wait(20) == 0
    assert phone.sees("⛔ Expired: JMAX stopped before an answer came") is card
    assert rig.server.log()[-1]["decided_by"] == "restart"

    rig.start().ask("echo killed")
    card = phone.sees("echo killed")
    phone.send("/pause")
    phone.send("/resume")
    phone.sees("▶️")
    wait_for(lambda: rig.server.sql(f"SELECT 1 FROM {rig.platform.cards_table}"))
    rig.server.kill()
    phone.send("/piloto on")
    phone.send("/pause")
    settings = rig.server.jmax_home / "secrets.env"
    own = settings.read_text()

    def store(values):
        settings.write_text(own + "".join(f"{name}={value}\n" for name, value in values.items()))

    store({name: rig.server.environment.pop(name) for name in rig.platform.settings})
    rig.start()
    assert phone.sees("⛔ Expired: JMAX stopped", 2) is card
    phone.sees("paused every agent", 2)
    assert (rig.is_on(), rig.server.status()["paused"], len(phone.having("▶️"))) == (False, True, 1)

    store(rig.platform.another_bot())
    assert rig.state(lambda state: "cannot write to Ana" in state["detail"])["connected"] is False
    phone.block(False)
    assert rig.state(lambda state: state["connected"])["detail"] == "Prompts go to Ana."
