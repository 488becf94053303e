"""Text in the picture: captions and marks that nobody asked for, and the words that the shot should show."""

from critic.checks.protocol import Check, CheckInput, CheckResult, Kind
from detectors import text

_NO_CAPTIONS = "The last take had captions printed on the picture. Show no subtitles, captions or other text."
KINDS = {
    "burned_text": Kind((0.25, 0.5), _NO_CAPTIONS, trim_margin=2, visible=True),
    "watermark": Kind(visible=True, inheritable=True),
    "wrong_text": Kind(retake_note="Spell the words on screen exactly as they are given."),
}


def run(take: CheckInput) -> CheckResult:
    findings, language = [f for f in take.scan.findings if f.kind in KINDS], take.settings.scan.text.language
    if take.settings.read_text:
        findings = list(text.read_findings(take.path, findings, language))
    if take.brief.expected_text and (wrong := text.check_words(take.path, take.brief.expected_text, language)):
        findings.append(wrong)
    return CheckResult(findings)


CHECK = Check("picture", KINDS, run)
