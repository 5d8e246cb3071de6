import io
import json

import pytest

from edge_copilot.cli import main

KEYS = [
    "status",
    "text",
    "reading",
    "plan",
    "value",
    "columns",
    "rows",
    "visual",
    "citations",
    "parts",
    "result_id",
    "model",
    "tokens",
    "seconds",
]


@pytest.fixture
def run(demo_home, capsys):
    def command(*arguments):
        code = main(["--home", str(demo_home), *map(str, arguments)])
        return code, *capsys.readouterr()

    return command


def test_ask_prints_json_draws_a_chart_and_its_result_can_be_verified(run, tmp_path, demo_field):
    code, out, _ = run("ask", "how many spills?", "--model", "none", "--json", "--chart", tmp_path / "a.png")
    answer, spills = json.loads(out), len(demo_field.facts.spills)
    assert (code, answer["value"], answer["visual"]["type"]) == (0, spills, "card")
    assert set(KEYS) <= set(answer)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert run("verify", answer["result_id"], f"There were {spills} spills.")[0] == 0
    assert run("verify", answer["result_id"], f"There were {spills + 1} spills.")[0] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_batch_gives_a_line_for_each_line(run, tmp_path, encoding):
    cases = [
        {"question": "spills in 2025", "chat": "a"},
        {"question": "and 2026?", "chat": "a"},
        [],
        {"question": "spills", "today": "soon"},
    ]
    (tmp_path / "batch").write_bytes("\r\n".join([*map(json.dumps, cases), "", "{", "[" * 100_000]).encode(encoding))
    code, out, _ = run("ask", "--batch", tmp_path / "batch", "--model", "none", "--json")
    answers = [json.loads(line) for line in out.splitlines()]
    assert (code, [answer["status"] for answer in answers]) == (0, ["answered"] * 2 + ["error"] * 4)
    assert answers[1]["plan"] == "spills where at during 2026"
    assert "Line 4" in answers[3]["text"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask"], "either a question"),
        (["ask", "--batch", "nowhere"], "cannot be read"),
        (["ask", "spills", "--model", "nothing.gguf"], "neither a GGUF"),
        (["memory", "forget", "N99"], "no note"),
        (["demo", "--model", "none"], "real records"),
    ],
)
def test_an_error_names_its_cause(run, arguments, cause):
    code, out, err = run(*arguments)
    assert (code, out) == (2, "")
    assert cause in err


def test_chat_keeps_its_thread_and_counts_usage(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("spills in 2025\n\nand 2026?\nquit\n"))
    assert "spills where at during 2026" in run("chat", "--model", "none", "--user", "U-111")[1]
    memory = json.loads(run("memory", "--user", "U-111", "--json")[1])
    assert (memory["chats"][0]["turns"], memory["usage"][0]["answers"]) == (2, 2)


def test_a_private_document_is_searched_until_it_is_forgotten(run, tmp_path):
    (tmp_path / "routes.md").write_text("The culvert on the east track floods after storms.", encoding="utf-8")
    assert run("memory", "add", tmp_path / "routes.md", "--user", "U-111")[0] == 0
    assert "east track" in run("search", "culvert floods", "--user", "U-111")[1]
    run("memory", "forget", "--all", "--user", "U-111")
    assert "east track" not in run("search", "culvert floods", "--user", "U-111")[1]


def test_the_demo_answers_with_charts(tmp_path, capsys):
    assert main(["--home", str(tmp_path / "demo"), "demo", "--model", "none", "--size", "8", "--years", "1"]) == 0
    assert "Did you mean" not in capsys.readouterr().out
    assert len(list((tmp_path / "demo" / "charts").glob("*.png"))) >= 5
