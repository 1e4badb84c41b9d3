import pytest

from engine.data.errors import Ambiguous, Answer, BadRequest
from engine.data.remedies import as_arguments, flags


@pytest.mark.parametrize(
    ("command", "python", "page"),
    [
        ("`--timezone UTC` or `--timezone Asia/Tokyo`", "`timezone='UTC'` or `timezone='Asia/Tokyo'`", "“Time zone”"),
        ("`--no-match-names`", "`match_names=False`", "the list of station names"),
        ("`--map 'count=A B' --map count=C`", "`columns={'count': ['A B', 'C']}`", "the role above each column"),
    ],
)
def test_a_remedy_is_worded_for_each_interface(command, python, page):
    error = BadRequest(f"Use {command}.")
    assert (error.in_command_terms, str(error), error.in_page_terms) == tuple(
        f"Use {way}." for way in (command, python, page)
    )


def test_an_answer_keeps_a_users_text_whole():
    answer = Answer("Only it", ("--map", "count=it's --x; $HOME", "--skip-sheet", "a b"))
    assert as_arguments(answer.flags) == {"columns": {"count": ["it's --x; $HOME"]}, "skip_sheets": ["a b"]}
    question = Ambiguous("a.csv", "which?", option="columns", answers=[answer])
    assert flags(*answer.flags) in question.in_command_terms and question.in_page_terms == "a.csv: which?"
    assert """columns={'count': "it's --x; $HOME"}""" in str(question)
