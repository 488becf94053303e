from dataclasses import replace
from pathlib import Path

from orchestrator.renderers.direction import direct, direct_still
from orchestrator.renderers.protocol import Request

SHOT = Request("ep01_scene01_shot01", 1, "CINEMATIC_CUT", "Kiều plays the lute.", 10, 1, None, Path())


def test_the_authors_words_come_first_and_the_standing_orders_follow():
    prompt = direct(SHOT)
    assert prompt.startswith("Kiều plays the lute.\n")
    assert all(words in prompt for words in ("one continuous shot", "No captions.", "No fades."))
    assert "first frame" not in prompt


def test_what_a_shot_intends_is_not_forbidden():
    prompt = direct(replace(SHOT, allow=("fade_out", "cut"), expected_text="Hết"))
    assert not any(words in prompt for words in ("No fades", "No cuts", "continuous", "No captions"))
    assert "Hết" in prompt
    assert "No watermarks" in prompt


def test_dialogue_and_the_audio_policy():
    assert "spoken aloud in its own language, and never written on screen: Ôi" in direct(replace(SHOT, dialogue="Ôi"))
    silent = direct(replace(SHOT, dialogue="Ôi", audio="silent"))
    assert "is silent" in silent
    assert "spoken aloud" not in silent
    assert "sound" in direct(replace(SHOT, audio="required"))


def test_each_note_is_given_once():
    assert direct(replace(SHOT, notes=("Slower.", "No hat.", "Slower."))).endswith("\n- Slower.\n- No hat.")


def test_a_still_names_its_portraits_in_order_and_has_no_dialogue():
    prompt = direct_still(replace(SHOT, dialogue="Ôi", portraits=(("Kiều", Path("a")), ("Kim", Path("b")))))
    assert "picture 1 shows Kiều. Reference picture 2 shows Kim." in prompt
    assert "Ôi" not in prompt
