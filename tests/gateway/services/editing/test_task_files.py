import pytest
from click.testing import CliRunner

from factdesk.contracts.errors import BadInput
from factdesk.gateway.cli.research import command


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('modee = "deep"', "modee: a task has no such field"),
        ('[chapter]\ngoal = ["x"]', "chapter.goal: a task has no such field"),
        ('mode = "slow"', "mode: Input should be 'quick' or 'deep'"),
        ("mode =", "cannot read"),
    ],
)
def test_a_mistake_in_a_task_file_is_named(tmp_path, text, told):
    (path := tmp_path / "task.toml").write_text(text)
    with pytest.raises(BadInput, match=told):
        CliRunner().invoke(command, ["Why?", "--task", str(path)], catch_exceptions=False)
