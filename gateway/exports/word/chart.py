"""A real Word chart with its data, which an editor can restyle. python-pptx writes the same XML."""

from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import quoteattr

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml.parser import parse_xml
from docx.shared import Length, Mm
from docx.text.paragraph import Paragraph

from factdesk.contracts.report import ReportPoint
from factdesk.gateway.exports.word.shell import writable

HEIGHT = Mm(52)
COLOUR = "44607F"
LABEL_POINTS = 9

_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
_INLINE = f"""<w:drawing xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
 xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"
 xmlns:wp="{_DRAWING}/wordprocessingDrawing" xmlns:a="{_DRAWING}/main" xmlns:c="{_DRAWING}/chart">
<wp:inline><wp:extent cx="{{width}}" cy="{HEIGHT}"/>
<wp:docPr id="{{number}}" name="Chart {{number}}" descr={{described}}/>
<a:graphic><a:graphicData uri="{_DRAWING}/chart"><c:chart r:id="{{relation}}"/></a:graphicData>
</a:graphic></wp:inline></w:drawing>"""


def add_chart(
    paragraph: Paragraph, caption: str, points: Sequence[ReportPoint], width: Length
) -> None:
    story, package = paragraph.part, paragraph.part.package
    assert package is not None
    space, workbook = _columns(writable(caption), points)
    name = package.next_partname("/word/charts/chart%d.xml")
    data = Part(
        package.next_partname("/word/embeddings/data%d.xlsx"),
        CONTENT_TYPE.SML_SHEET,
        workbook,
        package,
    )
    # A new part's first relationship is rId1.
    space.get_or_add_externalData().rId = "rId1"
    chart = Part(name, CONTENT_TYPE.DML_CHART, space.xml.encode(), package)
    chart.relate_to(data, RELATIONSHIP_TYPE.PACKAGE)
    described = "; ".join([caption, *(f"{point.label}: {point.written}" for point in points)])
    inline = _INLINE.format(
        width=width,
        number=story.next_id,
        described=quoteattr(writable(described)),
        relation=story.relate_to(chart, RELATIONSHIP_TYPE.CHART),
    )
    paragraph.add_run()._r.append(parse_xml(inline))


def _columns(name: str, points: Sequence[ReportPoint]) -> tuple[Any, bytes]:
    """From zero, each labelled with the figure as the table writes it."""
    import pptx.chart.chart
    import pptx.chart.data
    import pptx.dml.color
    import pptx.enum.chart
    import pptx.oxml
    import pptx.util

    library: Any = pptx  # only partly typed, and slow to import
    data = library.chart.data.CategoryChartData()
    data.categories = [_as_text(point.label) for point in points]
    data.add_series(_as_text(name), [point.value for point in points])
    columns = library.enum.chart.XL_CHART_TYPE.COLUMN_CLUSTERED
    space = library.oxml.parse_xml(data.xml_bytes(columns))
    for axis in space.xpath("//c:axId | //c:crossAx"):  # they come negative, and must be unsigned
        axis.set("val", axis.get("val").lstrip("-"))
    chart = library.chart.chart.Chart(space, None)
    chart.has_title = chart.has_legend = False
    chart.font.size = library.util.Pt(LABEL_POINTS)
    chart.value_axis.visible = chart.value_axis.has_major_gridlines = False
    if all(point.value >= 0 for point in points):
        chart.value_axis.minimum_scale = 0
    chart.plots[0].vary_by_categories = False
    series = chart.series[0]
    series.format.fill.solid()
    series.format.fill.fore_color.rgb = library.dml.color.RGBColor.from_string(COLOUR)
    for column, point in zip(series.points, points, strict=True):
        column.data_label.text_frame.text = writable(point.written)
        column.data_label.position = library.enum.chart.XL_LABEL_POSITION.OUTSIDE_END
    return space, data.xlsx_blob


def _as_text(label: str) -> str:
    """The workbook would take a leading equals sign for a formula."""
    return writable(label).lstrip("={")
