import pytest

from critic.policy import rejection_stands
from critic.verdict import Action, ShotEvaluation, VideoCriticVerdict
from detectors.finding import found


@pytest.mark.parametrize(
    ("kind", "allow", "stands"),
    [("wrong_character", (), True), ("wrong_character", ("wrong_character",), False), ("black", (), False)],
)
def test_a_rejection_stands_only_if_the_check_that_made_it_can_no_longer_run(kind, allow, stands):
    shot = ShotEvaluation(score=0.3, findings=[found(kind, (0, 9), "A fault", "error")])
    earlier = VideoCriticVerdict(
        overall_score=0.3, approved=False, action=Action.RETAKE_SHOT, shot=shot, checked=("picture", "identity")
    )
    latest = VideoCriticVerdict(
        overall_score=1, approved=True, action=Action.APPROVE, checked=("picture",), unchecked=("identity",)
    )
    assert rejection_stands(earlier, latest, allow) is stands
