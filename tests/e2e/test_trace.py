"""--verbose and CUDA_BUDGET_TRACE say what the output does not."""

from harness import cli, compile_files, run, table, write


def test_trace_shows_probes_skipped_inputs_and_errors_that_were_not_fatal(tmp_path):
    compile_files(tmp_path, {"a.cu": table("a", 2000), "b.cu": table("b", 8)}, "-c", recorded=True)
    write(tmp_path, {"b.o.budget.json": "{", "notes.txt": "no code here"})
    run("ar", "rc", "lib.a", "notes.txt", cwd=tmp_path).ok()
    command = ("check", "a.o", "b.o", "lib.a", "--cmem", "1K")
    quiet = cli(*command, cwd=tmp_path).failed()
    assert quiet.err == ""
    for traced in (
        cli(*command, "--verbose", cwd=tmp_path, env={"XDG_CACHE_HOME": str(tmp_path / "first")}),
        cli(
            *command,
            cwd=tmp_path,
            env={"CUDA_BUDGET_TRACE": "1", "XDG_CACHE_HOME": str(tmp_path / "second")},
        ),
    ):
        assert traced.out == quiet.out
        assert "-E a.cu" in traced.err
        assert "b.o.budget.json: not valid JSON" in traced.err
        assert "lib.a(notes.txt)" in traced.err
