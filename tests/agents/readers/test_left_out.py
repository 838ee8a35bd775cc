import io
import re
from typing import get_args

import docx
import pytest
from docx.shared import Cm
from PIL import Image

from factdesk.agents.readers.formats import read_document
from factdesk.agents.readers.left_out import LeftOut, Part, may_hold_statements
from factdesk.contracts.failures import failure, worded
from tests.agents.readers.samples import saved


def test_a_large_picture_and_a_comment_are_told_but_not_a_logo():
    picture = io.BytesIO()
    Image.new("RGB", (40, 30)).save(picture, "PNG")
    file = docx.Document()
    file.add_comment(file.add_paragraph("Fares rose.").runs, "Did they?")
    file.add_picture(picture, width=Cm(12))
    file.add_picture(picture, width=Cm(2))
    document = read_document("a.docx", saved(file))
    assert document.text == "Fares rose."
    assert document.in_english().skipped == ("comments (1 place)", "pictures (1 place)")
    assert not any(map(may_hold_statements, document.skipped))


@pytest.mark.parametrize("part", get_args(Part))
def test_each_part_can_be_told_in_chinese(part):
    (told,) = LeftOut({part: 2}).skipped()
    assert re.fullmatch(
        "“甲”中：[\u4e00-\u9fff，]+（2处）",
        worded(failure("file.within", name="甲", cause=told), "zh"),
    )
