import pytest

from crossneedle import __version__
from crossneedle.runner.main import main


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["--configfile", "a b.yaml", "plan", "-n"],
        ["--cores=2", "--config", "sizes=[1, 2]", "-c4", "--ver", "--", "tables"],
    ],
)
def test_run_gets_its_arguments_as_typed(monkeypatch, words):
    given = []
    monkeypatch.setattr("crossneedle.runner.run.run", given.append)
    main(["run", *words])
    assert given == [words]


@pytest.mark.parametrize("start", [[], ["run"]])
def test_the_other_commands_work_with_or_without_run_before_them(tmp_path, capsys, start):
    main([*start, "init", str(tmp_path / "mine.yaml")])
    with pytest.raises(SystemExit, match=r"mine\.yaml exists"):
        main([*start, "init", str(tmp_path / "mine.yaml")])
    with pytest.raises(SystemExit, match="0"):
        main([*start, "--version"])
    assert capsys.readouterr().out.endswith(f"crossneedle {__version__}\n")
    with pytest.raises(SystemExit, match="2"):
        main([*start, "test"])
    assert "In a clone, `./run test" in capsys.readouterr().err
