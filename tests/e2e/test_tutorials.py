"""A reader who follows a page from top to bottom sees what it shows."""

import re

from harness import ROOT, blocks, messages, shell, words_of, write
from histories import commit, config, sources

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


def test_the_steps_for_a_makefile_and_its_ci(tmp_path):
    page = (ROOT / "docs/other-builds.md").read_text()
    steps = page[page.index("\n1. ") : page.index("\n\nThe `.`")]
    watch, suggest, build, fix, blame = re.findall(r"`(cuda-budget [^`]+)`", steps)
    makefile = "k.o: k.cu config.h\n\tnvcc -arch=sm_80 -c k.cu\n"
    ignored = "*.o\n*.budget.json\n*.sarif\nsummary.md\n"
    commit(tmp_path, sources() | {"Makefile": makefile, ".gitignore": ignored})
    shell(f"{watch}; {suggest}; {build}", tmp_path).ok()
    commit(tmp_path)
    write(tmp_path, {"config.h": config(5)})
    said = shell(build, tmp_path).failed().text
    assert "your edit at config.h:5 took it from" in said
    assert f"`{fix}`" in said
    culprit = commit(tmp_path)
    assert f"commit {culprit[:10]}" in shell(blame, tmp_path).ok().text
    assert shell(blocks("docs/ci.md", "sh")[1], tmp_path).code == 1
    assert culprit[:10] in (tmp_path / "summary.md").read_text()
