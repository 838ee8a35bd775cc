import re

import docx
from docx.shared import Mm

from factdesk.contracts.report import ReportPoint
from factdesk.gateway.exports.word.chart import add_chart


def test_each_axis_has_an_unsigned_id_and_crosses_the_other():
    document = docx.Document()
    points = [ReportPoint("a", "2023", 1.0, "1"), ReportPoint("b", "2024", 2.0, "2")]
    add_chart(document.add_paragraph(), "Passengers", points, Mm(100))
    [chart] = (p for p in document.part.package.iter_parts() if "/charts/" in p.partname)
    axes, crossed = (
        set(re.findall(f'<c:{name} val="(.*?)"', chart.blob.decode()))
        for name in ("axId", "crossAx")
    )
    assert axes == crossed and len(axes) == 2
    assert all(0 <= int(id_) < 2**32 for id_ in axes)
