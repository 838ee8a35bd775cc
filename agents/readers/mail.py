"""An e-mail, or a web page saved in one file: its body, and its attachments after it."""

import email
import email.policy
from email.message import EmailMessage
from typing import cast

from factdesk.agents.readers import html, plain
from factdesk.agents.readers.decoding import decode, decode_as
from factdesk.agents.readers.left_out import LeftOut
from factdesk.agents.readers.pieces import TITLE, Extract, Piece, clean
from factdesk.contracts.documents import About

_HEADERS = ("From", "To", "Cc", "Date")


def extract(data: bytes) -> Extract:
    message = email.message_from_bytes(
        data.lstrip(b"\xef\xbb\xbf\r\n"), policy=email.policy.default
    )
    body = message.get_body(("html", "plain"))
    result = Extract([]) if body is None else _body(cast(EmailMessage, body))
    if "To" in message or "@" in str(message.get("From", "")):
        _add_headers(message, result)
    left_out = LeftOut()
    for part in _leaves(message):
        if part.get_content_type() == "message/rfc822":
            enclosed = cast(list[EmailMessage], part.get_payload())[0]
            result.enclosed.append((part.get_filename() or "message.eml", enclosed.as_bytes()))
        elif part.get_content_maintype() == "image" and not part.is_attachment():
            left_out["pictures"] += 1
        elif part is not body and (name := part.get_filename()):
            result.enclosed.append((name, _content(part)))
    result.skipped += left_out.skipped()
    return result


def _leaves(part: EmailMessage) -> list[EmailMessage]:
    if part.get_content_maintype() != "multipart":
        return [part]
    return [leaf for each in part.iter_parts() for leaf in _leaves(cast(EmailMessage, each))]


def _content(part: EmailMessage) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def _body(part: EmailMessage) -> Extract:
    text = decode_as(_content(part), part.get_content_charset("")) or decode(_content(part))
    return html.from_text(text) if part.get_content_subtype() == "html" else plain.from_text(text)


def _add_headers(message: EmailMessage, result: Extract) -> None:
    for piece in result.pieces:
        piece.level = max(piece.level, 1)
    subject = clean(str(message.get("Subject", "")))
    # Who wrote to whom is shown, but is no statement.
    lines = [Piece(f"{name}: {message[name]}", "contents") for name in _HEADERS if message[name]]
    result.pieces[:0] = [Piece(subject, "heading", TITLE), *lines]
    senders = getattr(message["From"], "addresses", ())
    sent = getattr(message["Date"], "datetime", None)
    result.declared = About(
        title=subject,
        authors=tuple(sender.display_name or sender.addr_spec for sender in senders),
        date=sent.date().isoformat() if sent else "",
    )
