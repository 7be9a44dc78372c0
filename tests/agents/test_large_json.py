import json
import random

import pytest

from guard.agents.large_json import PatientDecoder
from guard.client.strict_json import without_repeated_keys

ESCAPES = r"\n \\ \" \u00e9 \ud83d\ude00 \ud83d \ude00 \/"
PIECES = ["a", "é", "😀", "x" * 300, "u", "d83d", *ESCAPES.split()]
FAULTS = ["\n", "\\q", "\\u12", "\\uZZZZ", '"', "\\\n"]


def parsed(text, decoder=None):
    try:
        return json.loads(text, cls=decoder, object_pairs_hook=without_repeated_keys)
    except ValueError:
        return ValueError


@pytest.mark.parametrize("seed", range(40))
def test_a_long_string_is_read_as_the_usual_parser_reads_it(seed):
    chance = random.Random(seed)
    pieces = chance.choices(PIECES, k=chance.choice([0, 3, 20_000]))
    if seed % 4 == 0:
        pieces.insert(chance.randint(0, len(pieces)), chance.choice(FAULTS) + " ")
    text = '{"rows": [1, 2.5, null, {"content": "' + "".join(pieces) + '"}], "more": "\\u00f1"}'
    assert (parsed(text) is ValueError) == (seed % 4 == 0)
    assert parsed(text, PatientDecoder) == parsed(text)


@pytest.mark.parametrize("text", ['{"a": 1, "a": 2}', '{"a": "cut short', '{"a": "cut short\\', '["a"] b'])
def test_what_is_not_json_is_refused(text):
    assert parsed(text, PatientDecoder) is ValueError


def test_an_error_names_its_place_in_the_whole_text():
    text = '{"a": "' + "a\\n" * 5000 + '\t"}'
    with pytest.raises(json.JSONDecodeError) as raised:
        json.loads(text, cls=PatientDecoder, object_pairs_hook=dict)
    assert raised.value.pos == text.index("\t")
