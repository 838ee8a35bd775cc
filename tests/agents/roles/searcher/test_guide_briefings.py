import pytest

from benchmarks.finding import stated_by
from factdesk.contracts.task import Task
from tests.agents.reading.library import Library
from tests.shared_data import DATA, needs_data

pytestmark = pytest.mark.models

SERVICES = {
    "企业退休人员档案关系接收.html": "企业退休人员档案关系接收",
    "家庭户立户或分户.html": "家庭户立户或分户",
    "调动和录用人员迁移.html": "调动和录用人员迁移",
    "股权投资企业新设.docx": "股权投资类企业申请纳入重点监测对象",
}


async def stated(library, models, question, **options):
    task = Task(question, template="briefing_outline", library_ids=(library.id,), **options)
    return (await stated_by(task, library, models))[1]


async def test_a_briefing_on_a_service_has_every_field_of_its_guide_and_no_other(tmp_path, models):
    guide = (
        "一、事项名称：{0}\n\n二、实施机关：港务局\n\n三、受理条件：船籍在本市\n\n四、申请材料：\n\n"
        "1、{0}申请表\n\n2、船舶证书\n\n五、办理流程：\n\n六、收费标准：{1}元"
    ).format
    async with Library.open(tmp_path / "a.db") as library:
        await library.add({"a.txt": guide("渔船过户", 80), "b.txt": guide("泊位预订", 300)})
        text = "".join(
            each.text for each in await stated(library, models, "汇报渔船过户的办理情况")
        )
    assert all(part in text for part in ("港务局", "船籍在本市", "过户申请表", "船舶证书", "80元"))
    assert "300元" not in text


@needs_data
async def test_every_field_of_the_real_guides_reaches_its_briefing(tmp_path, models):
    folder = DATA / "documents" / "guides"
    async with Library.open(tmp_path / "a.db") as library:
        await library.add({name: (folder / name).read_bytes() for name in SERVICES})
        for name, service in SERVICES.items():
            claims = await stated(library, models, f"汇报{service}的办理情况", max_words=4000)
            citations = [citation for claim in claims for citation in claim.citations]
            (source_id,) = {citation.source_id for citation in citations}
            source = await library.loader.source(source_id)
            assert source.card.name == name
            quoted = {at for citation in citations for at in range(citation.start, citation.end)}
            spans = [span for field in source.document.guide.values() for span in field]
            assert [s.quote for s in spans if not quoted >= set(range(s.start, s.end))] == []
