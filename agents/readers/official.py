"""The set forms in which laws, official papers (公文) and work reports name their origin."""

import re
from itertools import pairwise

from factdesk.agents.readers import markers
from factdesk.agents.readers.dates import CHINESE_DATE, leading_date
from factdesk.contracts.documents import About

_NAME = "[\u4e00-\u9fff]"
# A company or a university has a 办公室 and a 委员会 too, so a state body needs its territory.
_STATE_BODY = re.compile(
    rf"(?!.*(?:公司|大学|学院|协会|学会|集团|业主|医院))(?:"
    rf"(?:中华人民共和国|中共中央|国务院|最高人民|中国人民银行){_NAME}{{0,20}}"
    rf"|{_NAME}{{0,20}}(?:人民政府|人民代表大会|人大常委会|人民法院|人民检察院){_NAME}{{0,8}}"
    rf"|(?:国家|{_NAME}{{1,12}}[省市县区州旗]){_NAME}{{1,16}}(?:[厅局委署]|委员会|办公室)"
    rf"|{_NAME}{{2,10}}(?<![业售场务发乐支总辑程])(?:部|总局|总署)|(?:商务|水利|工业和信息化)部)"
)
_ENGLISH_STATE_BODY = re.compile(
    r"\b(?:Ministry of|Government of|(?:U\.?S\.?|United States) Department|Parliament|City Council"
    r"|County Council|European Commission"
    r"|Federal (?:\w+ ){1,3}(?:Administration|Commission|Agency))"
)
MASTHEAD = re.compile(rf"((?:{_NAME}| ){{3,40}}?) ?文件")
_NUMBER = re.compile(
    rf"{_NAME}{{1,12}} ?[〔\[【(（﹝] ?\d{{4}} ?[〕\]】)）﹞] ?第? ?\d{{1,5}} ?[号號]"
    rf"|{_NAME}{{2,30}}(?:令|公告) ?[（(]?(?:\d{{4}} ?年)?"
    rf"第 ?[\d〇一二三四五六七八九十百]{{1,6}} ?[号號][）)]?"
)
_KINDS = "通知|通告|公告|意见|决定|批复|通报|函|命令|决议|规定|报告|请示"
_ISSUER_IN_TITLE = re.compile(rf"((?:{_NAME}|[ 、]){{3,60}}?) ?(?:关于|印发).+(?:{_KINDS}|》)")
_ENACTED = re.compile(
    "(通过|通過|修正|修订|修訂|修改|公布|发布|批准)[，,；;。）) ]*(?:根据|根據|依据|自)?$"
)
_ASSEMBLY = re.compile(
    rf"({_NAME}{{0,20}}?)第[\d一二三四五六七八九十]{{1,3}}[届屆]({_NAME}{{0,20}}?人民代表大会(?:常务委员会)?)"
)
_DECREE = re.compile(rf"(?:中华人民共和国)?({_NAME}{{2,24}}?)令 ?第 ?\d{{1,4}} ?号")
_ON_BEHALF = re.compile(rf"我代表({_NAME}{{0,14}}?(?:国务院|人民政府|政府|人民法院|人民检察院))")
_GOVERNMENT_REPORT = re.compile(
    rf"(?:\d{{4}}年)?((?:(?![读看关]){_NAME}){{1,3}}[省市县区州旗]|{_NAME}{{2,9}}自治[区州县旗])"
    r"(?:\d{4}年)?(?:人民)?政府工作报告"
)
_STATUTE = re.compile(r"中[华華]人民共和[国國].{1,40}(?:法|法典|条例|條例)(?:[（(].{1,12}[）)])?")


def is_number(line: str) -> bool:
    return len(line) < 50 and bool(_NUMBER.fullmatch(line.strip("（）()")))


def is_state_body(name: str) -> bool:
    first = re.split("[ 、]", name)[0]
    return len(name) < 100 and bool(
        _STATE_BODY.fullmatch(first) or _ENGLISH_STATE_BODY.search(name)
    )


def official_details(title: str, front: list[str], lines: list[str]) -> About:
    """`title` comes back only where it is completed. `front` is the lines before the body."""
    if all(line.isascii() for line in front):
        return About()
    has_articles = any(markers.ARTICLE.match(line) for line in lines[:400])
    details = (has_articles and _enactment(front)) or _work_report(title, front)
    if details:
        return details
    paper = _paper(title, front, lines)
    if has_articles and _STATUTE.fullmatch(title):
        return About(number=paper.number, date=paper.date, issuer=paper.issuer, official=True)
    return paper


def _enactment(front: list[str]) -> About | None:
    """From a law's history: "1999年4月29日 第九届…会议通过 … 2023年9月1日 …修订"."""
    events = []
    for line in front:
        line = re.sub("^[（(]?(?:根据)?", "", line)
        starts = [found.start() for found in CHINESE_DATE.finditer(line)]
        for start, end in pairwise([*starts, len(line)]) if starts[:1] == [0] else ():
            date, event = leading_date(line[start:end])
            if date and (enacted := _ENACTED.search(event[-20:])):
                events.append((date, event.strip(), enacted[1]))
    if not events:
        return None
    events.sort(reverse=True)
    date, latest, act = events[0]
    issuer = next(filter(None, (_enacting_body(event) for _, event, _ in events)), "")
    decree = _DECREE.match(latest)
    return About(
        issuer=issuer,
        number=decree[0].removeprefix("中华人民共和国") if decree else "",
        date=date,
        version=f"{date[:4]}年{act}" if act.startswith("修") else "",
        official=is_state_body(issuer),
    )


def _enacting_body(event: str) -> str:
    if assembly := _ASSEMBLY.match(event):
        return assembly[1] + assembly[2]
    decree = _DECREE.match(event) or re.match(f"《?({_NAME}{{3,20}}?)(?:关于|第 ?\\d+ ?次)", event)
    return decree[1] if decree and is_state_body(decree[1]) else ""


def _work_report(title: str, front: list[str]) -> About | None:
    """From "2025年1月20日在四川省第十四届人民代表大会…上" and "我代表省人民政府", or the title."""
    speaker = next(filter(None, map(_ON_BEHALF.search, front)), None)
    if "工作报告" not in title or not speaker:
        own = _GOVERNMENT_REPORT.fullmatch(title)
        return About(issuer=f"{own[1]}人民政府", official=True) if own else None
    issuer, date, place = speaker[1], "", ""
    for line in front[:6]:
        when, rest = leading_date(line.lstrip("—–-－─（( "))
        date = date or when
        if assembly := _ASSEMBLY.search((rest if when else line).partition("在")[2]):
            place = place or assembly[1]
    if local := re.fullmatch("(省|市|县|区|自治区|州|镇|乡)(?:人民)?政府", issuer):
        issuer = f"{place}人民政府" if place.endswith(local[1]) else ""
    # Every government gives one each year under the same name. This is how they are cited.
    body = issuer.removesuffix("人民政府")
    cited = f"{date[:4]}年{body}{title}" if title == "政府工作报告" and date and body else ""
    return About(title=cited, issuer=issuer, date=date, official=True)


def _paper(title: str, front: list[str], lines: list[str]) -> About:
    """From the masthead, the title, the number and the signature of an official paper."""
    signer, date = _signature(lines)
    number = next((line.strip("（）()") for line in front[:12] if is_number(line)), "")
    named = [_ISSUER_IN_TITLE.fullmatch(title), *map(MASTHEAD.fullmatch, front[:2])]
    bodies = [found[1].strip() for found in named if found and is_state_body(found[1])]
    # A news item can be headed "国务院印发《…》"; the paper itself has a number or a signature.
    is_paper = bool(number or signer) or (
        title.endswith(tuple(_KINDS.split("|"))) and "关于" in title
    )
    issuer = bodies[0] if bodies and is_paper else signer
    return About(issuer=issuer, number=number.replace(" ", ""), date=date)


def _signature(lines: list[str]) -> tuple[str, str]:
    """A body's name on one line and a date on the next. Annexes may follow."""
    for name, below in pairwise(lines):
        if (
            len(name) < 60
            and len(below) < 20
            and re.search("(?:[府院部厅局委署室会司]|中心|银行)$", name)
        ):
            date, rest = leading_date(below)
            if date and not rest and re.fullmatch(f"(?:{_NAME}|[ 、])+", name):
                return name, date
    return "", ""
