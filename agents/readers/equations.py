"""An equation of Word, PowerPoint or MathML on one line: two thirds is 2/3, never 23."""

import re

from lxml.etree import _Element as Element

from factdesk.agents.readers.marks import as_exponent
from factdesk.agents.readers.packages import local_name

_ATOM = re.compile(r"[\w.,]*|\([^()]*\)")
_FRACTIONS = ("f", "mfrac")
# The scripts that follow the base, in the order of the element's children.
_SCRIPTS = {
    **dict.fromkeys(("sSup", "msup", "limUpp", "mover"), "^"),
    **dict.fromkeys(("sSub", "msub", "limLow", "munder"), "_"),
    **dict.fromkeys(("sSubSup", "msubsup", "munderover"), "_^"),
}
_SEPARATORS = {"eqArr": "; ", "m": "; ", "mr": ", ", "mtable": "; ", "mtr": ", ", "func": " "}


def equation_text(element: Element) -> str:
    name = local_name(element)
    if name.endswith("Pr") or name.startswith("annotation") or name in ("del", "mphantom"):
        return ""
    children = [child for child in element if not local_name(child).endswith("Pr")]
    parts = [equation_text(child) for child in children]
    if not children and name != "mspace":
        return (element.text or "").strip("\n\u2061\u2062")
    if name in _FRACTIONS and len(parts) == 2:
        return f"{_grouped(parts[0])}/{_grouped(parts[1])}"
    if name in _SCRIPTS:
        return _grouped(parts[0]) + _scripts(_SCRIPTS[name], parts[1:])
    if name == "sPre":
        return _scripts("_^", parts[:2]) + "".join(parts[2:])
    if name == "nary":
        return f"{_setting(element, 'chr', '∫')}{_scripts('_^', parts[:-1])} {parts[-1]}"
    if name in ("rad", "mroot"):
        degree, base = ("".join(parts[:-1]), parts[-1]) if name == "rad" else (parts[-1], parts[0])
        return f"{as_exponent(degree) if degree else ''}√{_grouped(base)}"
    if name == "msqrt":
        return f"√{_grouped(''.join(parts))}"
    if name == "d":
        inner = _setting(element, "sepChr", "|").join(parts)
        return _setting(element, "begChr", "(") + inner + _setting(element, "endChr", ")")
    if name == "mfenced":
        return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
    if name in _SEPARATORS:
        return _SEPARATORS[name].join(parts)
    text = ""
    for at, part in enumerate(parts):
        # 1 beside 1/2 is not 11/2.
        by_fraction = any(local_name(c) in _FRACTIONS for c in children[max(at - 1, 0) : at + 1])
        text += f" {part}" if by_fraction and text[-1:].isalnum() and part[:1].isalnum() else part
    return text


def _scripts(signs: str, scripts: list[str]) -> str:
    return "".join(
        as_exponent(script) if sign == "^" else f"_{_grouped(script)}"
        for sign, script in zip(signs, scripts, strict=False)
        if script
    )


def _grouped(text: str) -> str:
    return text if _ATOM.fullmatch(text) else f"({text})"


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"{{*}}{local_name(element)}Pr/{{*}}{name}")
    return default if found is None else "".join(map(str, found.values()))
