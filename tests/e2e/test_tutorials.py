"""A reader who follows a page from top to bottom sees what it shows."""

import re

from harness import ROOT, messages, shell, words_of

FILE_NAME = re.compile(r"(?://|#) (\S+\.\w+)\n")


def apply_edits(diff, folder):
    for name, hunk in re.findall(r"--- (\S+)\n((?:(?!--- ).*\n)+)", diff):
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        text = (folder / name).read_text()
        assert text.count(old) == 1, old
        (folder / name).write_text(text.replace(old, new))


def follow(page, folder):
    """Saves the files, makes the edits and runs the commands. Returns how many outputs matched."""
    said, matched = "", 0
    for language, text in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        if language == "sh":
            result = shell("exec 2>&1\n" + text, folder)
            said = messages(result.failed() if "# fails" in text else result.ok())
        elif language == "diff":
            apply_edits(text, folder)
        elif language == "text":
            for part in text.split("\n...\n"):
                assert words_of(part) in words_of(said), said
            matched += 1
        elif name := FILE_NAME.match(text):
            (folder / name[1]).write_text(text)
    return matched


def test_tutorial(tmp_path):
    assert follow("docs/tutorial.md", tmp_path) == 6
    assert "| paint | pass |" in (tmp_path / "summary.md").read_text()
    assert '"kernel": "smear"' in (tmp_path / "budgets/paint.json").read_text()


def test_page_on_libraries(tmp_path):
    assert follow("docs/libraries.md", tmp_path) == 1
