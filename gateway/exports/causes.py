"""Why a file was not read, in Chinese. A library stores the cause once, in the readers' English.

Only what is displayed depends on these patterns: a clause that none matches is told as a
technical fault, and stays in full in the API and on the English pages.
"""

import re

from factdesk.contracts.language import HAN
from factdesk.contracts.values import Language

OTHER_CAUSE = "技术原因"
_CHINESE = {
    r"the library was deleted": "资料库已删除",
    r"another file in this upload has the same name": "本次上传中另有同名文件",
    r"rename it and upload it again": "请改名后重新上传",
    r"the file (?:is empty|has no text)": "文件中没有文字",
    r"the file is encrypted with a password": "文件设有密码",
    r"save a copy without one": "请另存一份不带密码的副本",
    r"the file is not text, or its encoding cannot be told": "不是文本文件，或无法判断编码",
    r"save it as UTF-8": "请另存为 UTF-8",
    r"(?:the file is )?damaged|the PDF is damaged or incomplete": "已损坏",
    r"the file is damaged(?: \(.*\)|: .*)": "已损坏",
    r"the file is (?:damaged, or is|a zip archive,) not a (\S+) file": "已损坏，或不是{}文件",
    r"the file crashed its reader": "读取时出错",
    r"it is probably damaged": "文件可能已损坏",
    r"the file cannot be opened: .*": "无法打开，可能没有权限或已被移走",
    r"(\S+) files are not read": "不支持{}文件",
    r"files without an extension are not read": "不支持没有扩展名的文件",
    r"save it as PDF, Word.*": "请另存为 PDF、Word 等受支持的格式",
    r"the file is larger than the limit of (.*)": "文件超过{}的上限",
    r"the file has (\S+) pages and the limit is (\S+)": "共{}页，超过{}页的上限",
    r"the text is longer than the limit of (\S+) characters": "文字超过{}字的上限",
    r"the file has more than the limit of (\S+) table cells": "表格超过{}个单元格的上限",
    r"the file unpacks to (\S+ MB) and the limit is (.*)": "解压后有{}，超过{}的上限",
    r".* nested (?:deeper than the limit.*|too deeply)": "嵌套层数过多",
    r"reading the file needs .*memory": "读取所需内存超过上限",
    r"reading the file took longer than the limit of (\S+) s": "读取用时超过{}秒的上限",
    r"split (?:it|the file)": "请拆分文件",
    r"a scan has no text without OCR": "扫描件须经文字识别（OCR）才能读取",
    r"install the OCR extra: (.*)": "请安装：{}",
    r"OCR reads at most (\S+) scanned pages of a file, not (\S+)": "最多识别{}页扫描件，实有{}页",
    r"(\S+) files need LibreOffice: .* as (\S+)": "读取{}文件需安装 LibreOffice，或另存为{}",
    r"LibreOffice could not open the file: .*": "文件已损坏或设有密码",
    r"an embedded document": "内嵌文档",
    r"open the file in (?:Word|a spreadsheet program) and save it.*": "请打开文件后重新保存",
    r"it holds only pictures": "只含图片",
    r"save it as PDF to have them read by OCR": "另存为 PDF 后可作文字识别",
    r"the hidden slide (\d+)": "隐藏的第{}张幻灯片",
    r"the hidden sheet (.*)": "隐藏的工作表“{}”",
    r"formulas in the sheet (.*) that have no saved value": "工作表“{}”中未保存结果的公式",
    r"hidden rows in the sheet (.*)": "工作表“{}”中隐藏的行",
    r"hidden columns in the sheet (.*)": "工作表“{}”中隐藏的列",
    r"struck-out text": "带删除线的文字",
    r"hidden text": "隐藏的文字",
    r"comments": "批注",
    r"pictures": "图片",
    r"only pictures": "只含图片",
    r"embedded objects": "内嵌对象",
    r"charts without saved data": "未保存数据的图表",
    r"text boxes": "文本框",
    r"watermarks, stamps or slanting labels": "水印、印章或倾斜的文字",
    r"attached files": "附件",
    r"the fields of a dynamic \(XFA\) form": "动态（XFA）表单的填写内容",
    r"the included file ?(.*)": "引用的文件{}",
    r"the missing chapter (.*)": "缺失的章节{}",
    r"its content is drawn by scripts": "内容由脚本生成",
    r"save the page as PDF": "请将网页另存为 PDF",
    r"the book is protected against copying \(DRM\)": "电子书设有版权保护（DRM）",
    r"the file holds more than the limit of (\S+) files": "所含文件超过{}个的上限",
    r"an evidence bundle is no source": "证据包不能作为来源",
    r"unpack it": "请先解压",
}
_PAGES = re.compile(r"pages? ([\d, –-]+): (.*)")
_ENCLOSED = re.compile(r"in (.+?): (.*)")
_COUNTED = re.compile(r"(.*) \((\d+) places?\)")


def cause_in(language: Language, cause: str) -> str:
    if language == "en":
        return cause
    return "；".join(dict.fromkeys(map(_clause, cause.split("; "))))


def _clause(text: str) -> str:
    if pages := _PAGES.fullmatch(text):
        return f"第{pages[1].replace(', ', '、')}页：{_clause(pages[2])}"
    if enclosed := _ENCLOSED.fullmatch(text):
        return f"“{enclosed[1]}”中：{_clause(enclosed[2])}"
    if counted := _COUNTED.fullmatch(text):
        return f"{_clause(counted[1])}（{counted[2]}处）"
    for pattern, chinese in _CHINESE.items():
        if found := re.fullmatch(pattern, text):
            return chinese.format(*found.groups())
    return text if re.search(f"[{HAN}]", text) or not text else OTHER_CAUSE
