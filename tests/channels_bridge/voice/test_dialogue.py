"""What a recognised phrase does to a real gate. Recognition itself is in test_voice_speech."""

import asyncio
import time

import pytest

from channels_bridge.chat.undo_offer import Offer
from channels_bridge.safety import answering
from channels_bridge.safety.freshness import Arrival
from channels_bridge.voice.dialogue import Dialogue, Turn
from channels_bridge.voice.listener import Heard
from channels_bridge.voice.reading import reading_of
from guard.engine import Action
from guard.live.gate import Gate
from guard.live.prompts import Actor, Ending
from guard.models import Agent
from guard.policy.first_run import store_defaults

ANA = Actor.owner("Ana", "voice")


class Room:
    def __init__(self, runner):
        store_defaults()
        self.run, self.gate = runner.run, Gate()
        self.dialogue = Dialogue(self.gate)
        self.caller = self.run(self.gate.identify(Agent(name="bot").issue_token()))

    def prompt(self, command):
        async def opened():
            count = len(self.gate.prompts.waiting())
            case = await self.gate.examine(self.caller, Action("shell", {"command": command}, "bash"), 10**6)
            self.gate.spawn(self.gate.settle(case, asyncio.Event().wait))
            while len(self.gate.prompts.waiting()) == count:
                await asyncio.sleep(0.01)
            return self.gate.prompts.waiting()[-1]

        return self.run(asyncio.wait_for(opened(), 20))

    def say(self, text, subject="", sure=True, timely=True, brake_timely=True, seen_whole=True, **changes):
        arrival = Arrival(timely, self.gate.switch.revision, brake_timely, self.gate.brake.revision)
        turn = {"actor": ANA, "arrival": arrival, "shown": answering.Shown(seen_whole)}
        return self.run(self.dialogue.respond(Heard(text, sure), Turn(subject=subject, **turn | changes)))


@pytest.fixture
def room(transactional_db):
    with asyncio.Runner() as runner:
        room = Room(runner)
        yield room
    room.gate.store.close()


def test_an_answer_belongs_to_its_subject_alone(room):
    first, second = room.prompt("echo a"), room.prompt("echo b")
    assert room.say("Yes.", second.id).text == "Approved by Ana (voice)."
    assert "changed nothing" in room.say("No.", second.id).text
    assert "Expired" in room.say("Yes.", "0123456789abcdef").text
    for phrase in ("Yes.", "No.", "Confirm."):
        reply = room.say(phrase)
        assert reply.offer_prompts and reply.text.startswith("Which prompt")
    assert (first.ending, second.ending) == (None, Ending.APPROVED)


def test_a_vital_prompt_needs_a_sure_confirm_of_all_its_text(room):
    prompt = room.prompt("sudo reboot")
    reply = room.say("Yes, go ahead.", prompt.id)
    assert reply.text == f"{prompt.message} To allow it, say “confirm”."
    room.say("Confirm.", reply.subject, sure=False)
    room.say("Confirm.", reply.subject, seen_whole=False)
    room.say("Don't confirm.", reply.subject)
    room.say("", reply.subject)
    assert not prompt.claimed
    room.say("Confirm.", reply.subject)
    assert prompt.ending is Ending.APPROVED


def test_no_phrase_answers_an_undo_nor_lands_on_a_prompt_instead(room):
    prompt, subject = room.prompt("echo a"), Offer(["0123abcd"], 1, "seen").subject
    for phrase in ("Yes.", "Confirm.", "No."):
        assert "only the buttons under its preview" in room.say(phrase, subject).text
    assert not prompt.claimed


def test_a_reading_waits_for_the_loss_and_for_whether_a_yes_can_be_undone(room):
    prompt = room.prompt("rm -r /home/ana/proyecto/borrador")

    async def read():
        reading = asyncio.ensure_future(reading_of(prompt, room.gate))
        for fact in ({"loss": "3 files"}, {"outlook": "A yes can be undone."}):
            await asyncio.sleep(0.01)
            room.gate.revise(prompt, **fact)
        return await reading

    assert f"{prompt.message} 3 files. A yes can be undone. bot asks for" in room.run(read())


def test_a_slow_save_does_not_keep_the_speaker_waiting(room, monkeypatch):
    async def save(case, outcome):
        await saved.wait()
        return outcome

    monkeypatch.setattr(answering, "PATIENCE_SECONDS", 0.01)
    saved, room.gate.before_allow = asyncio.Event(), [save]
    prompt = room.prompt("echo a")
    assert room.say("Yes.", prompt.id).text.startswith("JMAX has your answer")
    assert room.say("No.", prompt.id).text == "Your answer changed nothing."
    saved.set()
    assert room.run(asyncio.wait_for(prompt.outcome, 20)).allowed


def test_a_no_needs_nothing_more(room):
    prompt = room.prompt("sudo reboot")
    room.say("Cancel it.", prompt.id, sure=False, seen_whole=False, timely=False)
    assert prompt.ending is Ending.REJECTED


def test_on_is_read_back_and_off_is_immediate(room):
    vital = room.prompt("sudo reboot")
    question = room.say("Turn on autopilot.", vital.id)
    question = room.say("Yes.", question.subject)
    assert "say “confirm”" in question.text
    assert not room.gate.switch.is_on
    assert room.say("Confirm.", question.subject).text == "Autopilot is on."
    assert not vital.claimed
    assert room.say("Status?").text == "Autopilot is on. 1 prompt is waiting."
    assert room.say("Autopilot off.", sure=False, timely=False).text == "Autopilot is off."
    room.say("Confirm.", question.subject)
    assert not room.gate.switch.is_on


def test_a_read_back_is_void_once_anything_came_between(room):
    def question():
        return room.say("Turn on autopilot.").subject

    room.say("Confirm.", question(), timely=False)
    room.say("Confirm.", question(), arrived=time.monotonic() + 61)
    room.say("Confirm.", question(), actor=Actor.owner("Luis", "voice"))
    room.say("Confirm.", room.say("Turn on autopilot.", timely=False).subject)
    for between in ("No.", "What?", "Turn off autopilot."):
        room.say(between, subject := question())
        room.say("Confirm.", subject)
    subject = question()
    room.gate.turn_off(Actor.owner("owner", "dashboard"))
    assert "the switch moved" in room.say("Confirm.", subject).text
    assert not room.gate.switch.is_on


def test_a_resume_is_read_back_and_its_confirmation_lands_on_nothing_else(room):
    vital = room.prompt("sudo reboot")
    assert room.say("Pause.", sure=False).text.startswith("Every agent is paused.")
    room.say("Confirm.", room.say("Resume.").subject, brake_timely=False)
    overtaken = room.say("Resume.").subject
    room.say("Pause everything.")
    room.say("Confirm.", overtaken)
    room.say("Confirm.", room.say("Turn on autopilot.").subject)
    assert room.say("Stop autopilot.").text == "Autopilot is off."
    assert "Every agent is paused." in room.say("Status.").text
    room.say("Confirm.", room.say("Resume.", vital.id).subject)
    assert (room.gate.brake.on_all, room.gate.switch.is_on, vital.claimed) == (None, False, False)


def test_after_any_other_phrase_a_confirmation_is_no_longer_the_prompts(room):
    vital = room.prompt("sudo reboot")
    between = ("Autopilot for a while.", "", "Status.", "Pause.", "Resume.", "Turn off autopilot.")
    for phrase in (*between, "Turn on autopilot for nine days.", "Turn on autopilot.", "Turn on autopilot."):
        room.say("Confirm.", room.say(phrase, vital.id).subject)
        assert not vital.claimed, phrase


@pytest.mark.parametrize("asked", ["Turn on autopilot.", "Resume."])
@pytest.mark.parametrize(("answer", "late"), [("Confirm.", 0), ("Yes.", 0), ("No.", 0), ("Confirm.", 90)])
def test_a_prompt_that_follows_a_question_does_not_take_its_answer(room, asked, answer, late):
    prompt = room.prompt("echo a")
    room.say("Pause.")
    room.say(asked)
    reply = room.say(answer, prompt.id, arrived=time.monotonic() + late)
    assert ("cannot tell which" in reply.text, reply.subject) == (True, "")
    assert (prompt.claimed, room.gate.switch.is_on, bool(room.gate.brake.on_all)) == (False, False, True)


def test_a_reply_to_a_card_is_that_cards_and_closes_the_question(room):
    question, vital = room.say("Turn on autopilot."), room.prompt("sudo reboot")
    room.say("Confirm.", vital.id, chosen=True)
    room.say("Confirm.", question.subject)
    assert (vital.ending, room.gate.switch.is_on) == (Ending.APPROVED, False)


def test_a_duration_is_read_back_and_kept(room):
    question = room.say("Turn on autopilot for thirty minutes.")
    assert question.text.startswith("Turn autopilot on for 30 minutes?")
    assert room.say("Confirm.", room.say("Yes.", question.subject).subject).text.endswith("30 minutes.")
    room.say("Confirm.", room.say("Autopilot on for 5 minutes.").subject)
    assert 290 < room.gate.switch.seconds_left <= 300
