"""Between the lexical forms of XSD's datatypes and Python's values."""
import binascii
import datetime
import decimal
import math
import re
from collections.abc import Callable

XSD = "http://www.w3.org/2001/XMLSchema#"
STRING = XSD + "string"

_DECIMAL = r"[+-]?(\d+\.?\d*|\.\d+)"
_ZONE = r"(Z|[+-]\d\d:\d\d)?"
_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"\d\d:\d\d:\d\d(\.\d+)?" + _ZONE
_DURATION = r"(-?)P(?=.)(?:0+Y)?(?:0+M)?(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?"
_INTEGERS = ("integer long int short byte nonNegativeInteger positiveInteger nonPositiveInteger negativeInteger "
             "unsignedLong unsignedInt unsignedShort unsignedByte")


def _date_time(match: re.Match[str]) -> datetime.datetime:
    # XSD may write a midnight as the end of the day before.
    text, days = re.subn(r"T24:00:00(\.0+)?(?![.\d])", "T00:00:00", match[0])
    return datetime.datetime.fromisoformat(text) + datetime.timedelta(days)


def _duration(match: re.Match[str]) -> datetime.timedelta:
    sign, days, hours, minutes, seconds = match.groups("0")
    length = datetime.timedelta(days=int(days), hours=int(hours), minutes=int(minutes), microseconds=int(decimal.Decimal(seconds) * 10**6))
    return -length if sign else length


# Python's own parsers take more than XSD allows, such as "1_000", so a pattern comes first.
_READERS: list[tuple[str, str, Callable[[re.Match[str]], object]]] = [
    (_INTEGERS, r"[+-]?\d+", lambda match: int(match[0])),
    ("decimal", _DECIMAL, lambda match: decimal.Decimal(match[0])),
    ("double float", _DECIMAL + r"([eE][+-]?\d+)?|[+-]?INF|NaN", lambda match: float(match[0])),
    ("boolean", "true|false|1|0", lambda match: match[0] in ("true", "1")),
    ("dateTime dateTimeStamp", f"{_DATE}T{_TIME}", _date_time),
    ("date", f"({_DATE}){_ZONE}", lambda match: datetime.date.fromisoformat(match[1])),
    ("time", _TIME, lambda match: datetime.time.fromisoformat(match[0])),
    ("duration dayTimeDuration", _DURATION, _duration),
    ("hexBinary", "[0-9a-fA-F]*", lambda match: bytes.fromhex(match[0])),
    ("base64Binary", "[0-9a-zA-Z+/= ]*", lambda match: binascii.a2b_base64(match[0])),
]
_READER_OF = {XSD + name: (pattern, read) for names, pattern, read in _READERS for name in names.split()}


def value_of(lexical: str, datatype: str) -> object:
    """The lexical form stands for itself if it is ill-formed, or if Python has no value for it."""
    if datatype not in _READER_OF:
        return lexical
    pattern, read = _READER_OF[datatype]
    match = re.fullmatch(pattern, lexical, re.ASCII)
    try:
        return read(match) if match else lexical
    except (ValueError, OverflowError):
        return lexical


def duration_text(length: datetime.timedelta) -> str:
    seconds, microseconds = divmod(abs(length) // datetime.timedelta(microseconds=1), 10**6)
    fraction = f".{microseconds:06}".rstrip("0") if microseconds else ""
    return f"{'-' if length.days < 0 else ''}PT{seconds}{fraction}S"


def _double_text(number: float) -> str:
    if math.isnan(number):
        return "NaN"
    return repr(float(number)).replace("inf", "INF")


def literal_of(value: object) -> tuple[str, str]:
    """The lexical form and the datatype."""
    match value:
        case str():
            return str.__str__(value), STRING
        case bool():
            return str(value).lower(), XSD + "boolean"
        case int():
            return str(int(value)), XSD + "integer"
        case float():
            return _double_text(value), XSD + "double"
        case decimal.Decimal():
            if not value.is_finite():
                raise ValueError(f"xsd:decimal has no {value}")
            return format(value, "f"), XSD + "decimal"
        case datetime.datetime() if value != value:
            raise TypeError("NaT has no RDF term; leave the statement out")
        case datetime.datetime():
            return value.isoformat(), XSD + "dateTime"
        case datetime.date():
            return value.isoformat(), XSD + "date"
        case datetime.time():
            return value.isoformat(), XSD + "time"
        case datetime.timedelta():
            return duration_text(value), XSD + "dayTimeDuration"
        case bytes():
            return binascii.b2a_base64(value, newline=False).decode(), XSD + "base64Binary"
    raise TypeError(f"a value of the type {type(value).__name__} has no RDF term; give a weir.Literal with its datatype")
