"""The Chinese provinces that a question or a document's title names."""

import re

NATION = "全国"

# Each with the one-character forms that stand for it in 沪浙粤.
_PROVINCES = {
    "北京": "京", "天津": "津", "河北": "冀", "山西": "晋", "内蒙古": "蒙", "辽宁": "辽",
    "吉林": "吉", "黑龙江": "黑", "上海": "沪", "江苏": "苏江", "浙江": "浙", "安徽": "皖",
    "福建": "闽", "江西": "赣", "山东": "鲁", "河南": "豫", "湖北": "鄂", "湖南": "湘",
    "广东": "粤", "广西": "桂", "海南": "琼", "重庆": "渝", "四川": "川蜀", "贵州": "黔贵",
    "云南": "滇云", "西藏": "藏", "陕西": "陕", "甘肃": "甘陇", "青海": "青", "宁夏": "宁",
    "新疆": "新",
}  # fmt: skip
_IN_ENGLISH = """beijing,tianjin,hebei,shanxi,inner mongolia,liaoning,jilin,heilongjiang,shanghai
jiangsu,zhejiang,anhui,fujian,jiangxi,shandong,henan,hubei,hunan,guangdong,guangxi,hainan,chongqing
sichuan,guizhou,yunnan,tibet,shaanxi,gansu,qinghai,ningxia,xinjiang"""
IN_ENGLISH = dict(zip(_IN_ENGLISH.replace("\n", ",").split(","), _PROVINCES, strict=True))
_SHORT = {letter: name for name, letters in _PROVINCES.items() for letter in letters}

PROVINCE = f"(?:{'|'.join(_PROVINCES)})(?:省|市|(?:壮族|回族|维吾尔)?自治区)?"
# Without the count that follows, 川渝 is one region and 青云 is no place at all.
SHORT_FORMS = (
    f"(?!{PROVINCE})(?P<letters>[{''.join(_SHORT)}](?:、?[{''.join(_SHORT)}]){{1,5}})"
    "[两二三四五六](?:地|省市?|市)"
)
NATIONAL = "国务院|中央|全国|我国|中国(?!特色|式|共产党)"

_NAME = re.compile("|".join(_PROVINCES))
ENGLISH_NAME = re.compile(rf"\b({'|'.join(IN_ENGLISH)})\b(?:'s)?")
_IN_TITLE = re.compile(r"(?:^|[\s年度])([^\W\d年]{2,7}?)(?:省|市(?!场)|自治州|新区|县|区)")


def provinces_in(text: str) -> list[str]:
    return list(dict.fromkeys(_NAME.findall(text)))


def provinces_in_english(folded: str) -> list[str]:
    """By their Chinese names."""
    return list(dict.fromkeys(IN_ENGLISH[name] for name in ENGLISH_NAME.findall(folded)))


def spell_out(letters: str) -> list[str]:
    return [_SHORT[letter] for letter in letters if letter in _SHORT]


def place_of(title: str) -> str:
    """The province, city or county whose document this is, NATION, or nothing."""
    if "国务院" in title:
        return NATION
    local = _IN_TITLE.search(title)
    if local and not _NAME.match(local[1]) and "关于" not in title[: local.end()]:
        return local[1]
    return next(iter(provinces_in(title)), "")
