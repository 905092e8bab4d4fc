"""WhatsApp, Telegram and Messenger. The apps' own notices are set aside."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from chronotopics.corpus.readers.adapters.markup import parse_html, text_of
from chronotopics.corpus.readers.decoding import open_decoded, read_text
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.formats import WHATSAPP_STAMP
from chronotopics.corpus.readers.json_records import json_items
from chronotopics.corpus.readers.records import PROBLEM, Cells, or_set_aside

_NOTICE = {PROBLEM: "a notice of the app, or an attachment"}
_STAMP = re.compile(WHATSAPP_STAMP)
_SENDER = re.compile(r'([^:\n"“]{1,60}):(?:\s|$)(.*)', re.S)
_ATTACHMENT = re.compile(r"\u200e?<[^<>\n]{3,80}>$|^\u200e?\S[^\n]{0,80}\.\w{2,4} \([^()\n]{5,30}\)$", re.M)
_WHATSAPP_NOTICE = re.compile(
    r"(This message was deleted|You deleted this message|null|Missed (voice|video) call|location: \S+"
    r"|(image|video|audio|sticker|GIF|document|Contact card) omitted|Waiting for this message"
    r"|Live location shared|Messages and calls are end-to-end encrypted.*"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Se eliminó este mensaje"
    r"|Eliminaste este mensaje|Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada"
    r"|Questo messaggio è stato eliminato|Dit bericht is verwijderd)\.?|"
)
_MESSENGER_NOTICE = re.compile(
    r".{1,60} (sent an attachment|to your message|unsent a message|(joined|left) the (group|call|video chat))\.? ?"
    r"|Liked a message|You are now connected on Messenger\.?"
)


def _clock(written: str) -> str:
    hour, minute = map(int, re.findall(r"\d+", written)[:2])
    if half := re.search(
        r"([ap])\.?\s?m|(下午|晚上|午後|오후|م|nachm|abends|tarde|noite)|上午|凌晨|午前|오전|ص|nachts|madrugada",
        written.lower(),
    ):
        hour = hour % 12 + 12 * (half[1] == "p" or bool(half[2]))
    return f"{hour:02d}:{minute:02d}"


def _stamped(file: File, encoding: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    stamp, lines = None, list[str]()
    with open_decoded(file.path, encoding) as stream:
        for line in stream:
            if found := _STAMP.match(line):
                if stamp:
                    yield stamp, lines
                stamp, lines = found, []
            lines.append(line[found.end() :] if found else line)
    if stamp:
        yield stamp, lines


def _day_and_clock(stamp: re.Match[str]) -> tuple[str, str]:
    return stamp[1] or stamp[4], stamp[2] or stamp[3]


def _in_order(days: list[str]) -> dict[str, str]:
    """Each phone has its own order of day, month and year, so it is settled for each file."""
    numbers = {day: list(map(int, found)) for day in days if len(found := re.findall(r"\d+", day)) == 3}
    highest = [max(column) for column in zip(*numbers.values(), strict=True)]
    changes = [sum(a != b for a, b in pairwise(column)) for column in zip(*numbers.values(), strict=True)]

    def spelt(day: str) -> str:
        first, second, third = numbers[day]
        if first > 31 or (changes[2] > max(changes[:2]) and highest[2] <= 31):
            return f"{_year(first)}-{second:02d}-{third:02d}"
        if max(highest[:2]) <= 12:  # left for --date-order
            return ("." if "." in day else "/").join(map(str, (first, second, _year(third))))
        month, number = (second, first) if highest[0] > 12 else (first, second)
        return f"{_year(third)}-{month:02d}-{number:02d}"

    return {day: spelt(day) if day in numbers else day for day in days}


def _year(written: int) -> int:
    """Thai phones count from 543 BC, and the app dates from their 2552."""
    year = written if written > 99 else written + (2000 if written < 52 else 2500)
    return year - 543 if year > 2500 else year


def whatsapp(file: File, encoding: str) -> Cells:
    days = _in_order(list(dict.fromkeys(_day_and_clock(stamp)[0] for stamp, _ in _stamped(file, encoding))))
    for stamp, lines in _stamped(file, encoding):
        day, clock = _day_and_clock(stamp)
        said = _SENDER.match("".join(lines).rstrip())
        text = _ATTACHMENT.sub("", said[2]).strip() if said else ""
        cells = {"text": text, "date": f"{days[day]} {_clock(clock)}", "sender": said and said[1]}
        # An iPhone starts its own words with an invisible mark.
        ours = text[:1] == "\u200e" or text.endswith("\u200edocument omitted")
        yield cells | (_NOTICE if ours or _WHATSAPP_NOTICE.fullmatch(text) else {})


def telegram(file: File, encoding: str) -> Cells:
    chats = next(json_items(file, encoding, "chats.list.item", "left_chats.list.item"), None)
    if chats is None:
        name = next(json_items(file, encoding, "name"), None)
        messages = ((name, message) for message in json_items(file, encoding, "messages.item"))
    else:
        listed = json_items(file, encoding, "chats.list.item", "left_chats.list.item")
        messages = ((chat.get("name"), message) for chat in listed for message in chat.get("messages", []))
    return (or_set_aside(_telegram_message, chat, message) for chat, message in messages)


def _telegram_message(chat: str | None, message: dict[str, Any]) -> dict[str, Any]:
    text = "".join(
        part if isinstance(part, str) else part.get("text", "") for part in message.get("text") or ""
    )
    cells = {"text": text, "date": message.get("date"), "from": message.get("from"), "chat": chat}
    return cells | {"message_id": message.get("id")} | (_NOTICE if message.get("type") == "service" else {})


def telegram_page(file: File, encoding: str) -> Cells:
    sender = None
    for body in parse_html(read_text(file.path, encoding)).xpath(
        "//div[starts-with(@class, 'message default')]"
    ):
        sender = body.xpath("normalize-space(div/div[@class='from_name'])") or sender
        day, month, year, clock = re.split(
            r"[. ]", body.xpath("string(.//div[contains(@class, 'date')]/@title)")
        )[:4]
        text = "\n".join(text_of(part, breaks="br") for part in body.xpath(".//div[@class='text']"))
        yield {"text": text, "date": f"{year}-{month}-{day} {clock}", "from": sender}


def _unescaped(text: Any) -> str:
    """Meta writes each byte of UTF-8 as a character of its own."""
    with suppress(UnicodeError):
        return str(text or "").encode("latin-1").decode()
    return str(text)


def _messenger_message(chat: str, message: dict[str, Any]) -> dict[str, Any]:
    text = _unescaped(message.get("content") or message.get("text"))
    sent = message.get("timestamp_ms") or message.get("timestamp")
    ours = "call_duration" in message or "users" in message or _MESSENGER_NOTICE.fullmatch(text)
    return {
        "content": text,
        "timestamp_ms": sent and (sent if sent > 1e11 else 1000 * sent),
        "sender_name": _unescaped(message.get("sender_name") or message.get("senderName")),
        "chat": chat,
    } | (_NOTICE if ours or message.get("is_unsent") or message.get("isUnsent") else {})


def messenger(file: File, encoding: str) -> Cells:
    chat = _unescaped(next(json_items(file, encoding, "title", "threadName"), None))
    return (
        or_set_aside(_messenger_message, chat, each) for each in json_items(file, encoding, "messages.item")
    )
