"""Small inputs of the kinds that users of other converters report (model-labelled)."""

import json
from pathlib import Path

import lxml.html
import pytest
from conversion import converted, rendered

LINES = Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("case", [json.loads(line) for line in LINES], ids=lambda case: case["id"])
def test_renders_as_the_page_did(case):
    markdown = converted(case["html"], **case.get("options", {}))
    root = lxml.html.fromstring(f"<div>{rendered(markdown)}</div>")
    holds = {
        "xpath": root.xpath,
        "text": " ".join(root.text_content().split()).__eq__,
        "has": markdown.__contains__,
        "lacks": lambda text: text not in markdown,
    }
    for check in case["checks"]:
        for kind, expected in check.items():
            assert holds[kind](expected), (check, markdown)
