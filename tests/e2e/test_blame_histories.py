"""`blame` on the histories that real projects have. Each object is made by the launcher alone."""

import shutil

import pytest

from harness import LAUNCHER, NVCC, cli, run, write
from histories import KERNEL, commit, config, git, plain_registers, random_history, sources


@pytest.fixture(scope="module")
def registers(tmp_path_factory):
    """What plain nvcc gives for each number of channels."""
    folder = tmp_path_factory.mktemp("plain")
    found = {}
    for channels in (3, 6):
        write(folder, sources() | {"config.h": config(channels)})
        found[channels] = plain_registers(folder)
    assert found[3] <= 64 < found[6]
    return found


@pytest.fixture
def repo(tmp_path):
    commit(tmp_path / "repo", sources(), "Start")
    return tmp_path / "repo"


def blame(folder, *arguments, source="k.cu", flags=(), rule=("--regs", 64)):
    made = folder.parent / "k.o"
    run(LAUNCHER, NVCC, "-arch=sm_80", *flags, "-c", folder / source, "-o", made, cwd=folder).ok()
    return cli("blame", made, *rule, *arguments, cwd=folder)


def causes(folder, *arguments, **options):
    result = blame(folder, *arguments, "--format", "json", **options).ok()
    return result.json()["violations"][0]["causes"]


def places(found):
    return [(cause.get("commit"), cause["at"]) for cause in found]


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.full) for n in range(2, 100))]
)
def test_a_planted_cause_is_found_exactly(tmp_path, registers, seed):
    planted = random_history(tmp_path / "repo", seed)
    found = causes(tmp_path / "repo", "--since", planted.start)
    assert {(cause["before"], cause["after"]) for cause in found} == {(registers[3], registers[6])}
    assert {cause.get("commit") for cause in found} == {planted.commit}
    blamed = set()
    for cause in found:
        file, first = cause["at"].split(":")
        blamed |= {f"{file}:{int(first) + i}" for i in range(cause["added"].count("\n"))}
    assert blamed == planted.places


def test_renames_and_a_new_signature_hide_nothing(repo, registers):
    culprit = commit(repo, {"config.h": config(6)}, "Widen <b>")
    git(repo, "mv", "config.h", "settings.h")
    (repo / "src").mkdir()
    git(repo, "mv", "k.cu", "src/shade.cu")
    text = KERNEL.replace('"config.h', '"../settings.h').replace('"helpers', '"../helpers')
    commit(repo, {"src/shade.cu": text.replace("int n", "unsigned n")})
    commit(repo, {"settings.h": "#pragma once\n" + config(6)})
    said = blame(repo, source="src/shade.cu").ok().text
    assert (
        f"commit {culprit[:10]} at settings.h:6 took it from {registers[3]} to {registers[6]}"
        in said
    )
    assert '("Widen <b>")' in said
    assert "  - #define CHANNELS 3\n  + #define CHANNELS 6\n" in said


def test_a_merge_leads_to_the_commit_on_its_branch(repo):
    git(repo, "checkout", "--quiet", "-b", "side")
    culprit = commit(repo, {"config.h": config(6)})
    commit(repo, {"config.h": config(6, "later")})
    git(repo, "checkout", "--quiet", "main")
    base = commit(repo, {"helpers.h": "// Still none.\n"})
    git(repo, "merge", "--quiet", "--no-edit", "side")
    assert places(causes(repo, "--since", base)) == [(culprit, "config.h:5")]


@pytest.mark.full
def test_growth_in_steps_is_listed_by_step(repo):
    steps, figures = [], [plain_registers(repo)]
    for channels in (5, 8):
        steps.append(commit(repo, {"config.h": config(channels)}))
        figures.append(plain_registers(repo))
        commit(repo, {"config.h": config(channels, "other")})
    assert [(c["commit"], c["before"], c["after"]) for c in causes(repo, "--since", "HEAD~4")] == [
        (steps[0], figures[0], figures[1]),
        (steps[1], figures[1], figures[2]),
    ]


def test_a_submodule_is_followed_and_nothing_is_written(tmp_path):
    commit(tmp_path / "library", {"config.h": config()})
    repo = tmp_path / "repo"
    commit(repo, {"k.cu": KERNEL, "helpers.h": ""})
    git(repo, "submodule", "--quiet", "add", tmp_path / "library", "third")
    commit(repo)
    commit(repo / "third", {"config.h": config(6, "second")})
    culprit = commit(repo)
    (repo / "k.cu").touch()  # `git status` would now write the index.
    states = {path: path.stat().st_mtime_ns for path in repo.rglob("*")}
    assert places(causes(repo, flags=["-Ithird"])) == [(culprit, "third/config.h:5")]
    assert {path: path.stat().st_mtime_ns for path in repo.rglob("*")} == states


def test_a_shallow_clone_is_told_what_to_fetch(repo):
    commit(repo, {"config.h": config(6)})
    commit(repo)
    clone = repo.parent / "clone"
    git(repo, "clone", "--quiet", "--depth=1", f"file://{repo}", clone)
    result = blame(clone)
    assert (result.code, "git fetch --unshallow" in result.text) == (1, True)
    result = blame(clone, "--since", "HEAD~2")
    assert (result.code, "git fetch --unshallow" in result.err) == (2, True)
    assert "nowhere names no commit" in blame(repo, "--since", "nowhere").err


@pytest.mark.full
def test_an_untracked_header_and_crlf_line_ends(repo):
    git(repo, "config", "core.autocrlf", "true")
    (repo / "config.h").unlink()
    (repo / "moved.h").write_bytes(config(6).replace("\n", "\r\n").encode())
    (repo / "k.cu").write_bytes(
        KERNEL.replace("config.h", "moved.h").replace("\n", "\r\n").encode()
    )
    assert places(causes(repo)) == [(None, "moved.h:5")]


@pytest.mark.full
@pytest.mark.parametrize(
    "rule",
    [("--threads", 1024), ("--occupancy", "50%"), ("--code", "3K"), ("--fatbin", "9K")],
    ids=lambda rule: rule[0],
)
def test_other_figures_have_culprits_too(repo, rule):
    culprit = commit(repo, {"config.h": config(9, "second")})
    assert places(causes(repo, rule=rule)) == [(culprit, "config.h:5")]


@pytest.mark.full
def test_without_git_there_is_no_answer(repo):
    write(repo, {"config.h": config(6)})
    shutil.rmtree(repo / ".git")
    result = blame(repo)
    assert (result.code, "Git does not track these sources" in result.text) == (1, True)
