"""The PDFium functions that are called for every character, without ctypes' argument checks.

Some programs make a text object of each letter, and the checks then cost more than the calls.
An argument must be a `c_void_p`, a `byref`, or an int where C takes an int. A pointer comes back
as its address.
"""

import ctypes
from typing import Any

import pypdfium2.raw as pdfium


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    bare = type(function)(ctypes.cast(function, ctypes.c_void_p).value)
    bare.argtypes, bare.restype = None, result
    return bare


def pointer_to(handle: Any) -> ctypes.c_void_p:
    return ctypes.cast(handle, ctypes.c_void_p)


def page_object(address: int) -> Any:
    """For the checked functions."""
    return ctypes.cast(address, pdfium.FPDF_PAGEOBJECT)


get_unicode = _unchecked(pdfium.FPDFText_GetUnicode, ctypes.c_uint)
get_text_object = _unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
get_char_origin = _unchecked(pdfium.FPDFText_GetCharOrigin)
get_loose_char_box = _unchecked(pdfium.FPDFText_GetLooseCharBox)
get_char_matrix = _unchecked(pdfium.FPDFText_GetMatrix)
get_font_size = _unchecked(pdfium.FPDFText_GetFontSize, ctypes.c_double)
get_font = _unchecked(pdfium.FPDFTextObj_GetFont, ctypes.c_void_p)
get_render_mode = _unchecked(pdfium.FPDFTextObj_GetTextRenderMode)
get_page_object = _unchecked(pdfium.FPDFPage_GetObject, ctypes.c_void_p)
get_form_object = _unchecked(pdfium.FPDFFormObj_GetObject, ctypes.c_void_p)
get_type = _unchecked(pdfium.FPDFPageObj_GetType)
get_fill_color = _unchecked(pdfium.FPDFPageObj_GetFillColor)
get_bounds = _unchecked(pdfium.FPDFPageObj_GetBounds)
count_marks = _unchecked(pdfium.FPDFPageObj_CountMarks)
