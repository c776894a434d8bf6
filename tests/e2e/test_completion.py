"""The installed completion scripts, in the real shells."""

import os
import re
import shlex

import pytest

from harness import PREFIX, cli, run

SHARE = PREFIX / "share"


def offered(shell, line, folder):
    """What the shell offers at the end of `line`."""
    words = " ".join(shlex.quote(word) for word in line.split(" "))
    scripts = {
        "bash": f"""source {SHARE}/bash-completion/completions/cuda-budget
            COMP_WORDS=({words}); COMP_CWORD={line.count(" ")}
            $(complete -p cuda-budget | grep -o '_[a-z_]*'); printf '%s\\n' "${{COMPREPLY[@]}}" """,
        # zsh completes only on a terminal, so its two builtins are stood in for.
        "zsh": f"""fpath=({SHARE}/zsh/site-functions); autoload _cuda-budget
            compadd() {{ print -l -- ${{(P)2}} }}; _files() {{ print -l * }}
            words=({words}); CURRENT=$#words; _cuda-budget""",
        "fish": f"""source {SHARE}/fish/vendor_completions.d/cuda-budget.fish
            complete -C {shlex.quote(line)}""",
    }
    env = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "HOME": str(folder.parent)}
    said = run(shell, "-c", scripts[shell], cwd=folder, env=env).ok()
    assert said.err == ""
    return sorted(said.out.split())


@pytest.mark.parametrize(
    "shell", ["bash", *(pytest.param(name, marks=pytest.mark.full) for name in ("zsh", "fish"))]
)
def test_commands_flags_and_values_are_offered(tmp_path, needs, shell):
    needs(shell)
    (tmp_path / "app.o").touch()
    assert offered(shell, "cuda-budget s", tmp_path) == ["size", "suggest"]
    assert offered(shell, "cuda-budget check app --cm", tmp_path) == ["--cmem"]
    assert offered(shell, "cuda-budget size --sort ", tmp_path) == ["stored", "unpacked"]
    assert offered(shell, "cuda-budget report --format s", tmp_path) == ["sarif"]
    assert offered(shell, "cuda-budget check --runs-on 7", tmp_path) == ["70", "72", "75"]
    # bash turns to files by itself when it is offered nothing.
    assert offered(shell, "cuda-budget report ", tmp_path) == ([] if shell == "bash" else ["app.o"])


@pytest.mark.parametrize("command", ["report", "check", "why", "size", "diff", "suggest", "fix"])
def test_every_flag_in_the_help_is_offered(tmp_path, command):
    documented = re.findall(r"^ +(?:-\w, ?)? *(--[a-z-]+)", cli(command, "--help").ok().out, re.M)
    assert offered("bash", f"cuda-budget {command} --", tmp_path) == sorted(documented)
