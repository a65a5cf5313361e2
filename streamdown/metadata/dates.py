"""When a page was published and last changed, and reading a date as people write it."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from typing import Final, final

from librt.strings import isdigit
from mypy_extensions import i32, i64

from streamdown.html import quirks
from streamdown.metadata.collector import DATE
from streamdown.metadata.evidence import (
    BLOCK,
    INLINE,
    Captions,
    Evidence,
    Shown,
    Surroundings,
    clean,
)

_PUBLISHED: Final = quirks.META_PUBLISHED.split()
_MODIFIED: Final = quirks.META_MODIFIED.split()
_IN_URL: Final = re.compile(r"/((?:19|20)[0-9]{2}[/-][0-9]{2}[/-][0-9]{2})\b")
# Parts of the words that say what a date is.
_CHANGE: Final = (
    "updat|modifi|edited|revised|aktualis|geändert|mis à jour|actualiz|atualiz|aggiorn|обновл"
    "|güncel|更新|수정"
).split("|")
_PUBLICATION: Final = "publi|posted|created|veröffentlicht".split("|")
_CAPTIONS: Final = Captions(
    "Published|First published|Originally published|Posted|Updated|Last updated|Last Updated"
    "|Last modified|Last Modified|Last edited|Datum:|Veröffentlicht|Aktualisiert|Publié|Publicado"
    "|发布时间|發布時間|公開日"
)
_CAPTIONED: Final = 64  # Bytes, for the longest caption and its date.
_LONE_CAPTION: Final = re.compile(r"(?:last )?\w+(?: on| at)?:?", re.IGNORECASE)
_LEAD: Final = 24  # How far before a date the word that says what it is may be.
_LONGEST_MARKED: Final = 80  # An element for a date has it near its start.
_SENTENCE: Final = 160  # A date in a longer block is about something else, unless it comes first.

# The names of the months, as Unicode's CLDR 49 has them, without their dots and spaces. Chinese,
# Japanese, Korean and Vietnamese use numbers. Where languages disagree, the first is the default.
_MONTH_NAMES: Final = """
en: january/jan february/feb march/mar april/apr may june/jun july/jul august/aug september/sep/sept
  october/oct november/nov december/dec
es: enero/ene febrero/feb marzo/mar abril/abr mayo/may junio/jun julio/jul agosto/ago
  septiembre/sept/setiembre/set octubre/oct noviembre/nov diciembre/dic
de: januar/jan/jänner/jän februar/feb märz/mär/mrz april/apr mai juni/jun juli/jul august/aug
  september/sept/sep oktober/okt november/nov dezember/dez
fr: janvier/janv février/févr mars avril/avr mai juin juillet/juil août septembre/sept octobre/oct
  novembre/nov décembre/déc
pt: janeiro/jan fevereiro/fev março/mar abril/abr maio/mai junho/jun julho/jul agosto/ago
  setembro/set outubro/out novembro/nov dezembro/dez
ru: января/янв/январь февраля/февр/февраль марта/мар/март апреля/апр/апрель мая/май июня/июн/июнь
  июля/июл/июль августа/авг/август сентября/сент/сентябрь октября/окт/октябрь ноября/нояб/ноябрь
  декабря/дек/декабрь
it: gennaio/gen febbraio/feb marzo/mar aprile/apr maggio/mag giugno/giu luglio/lug agosto/ago
  settembre/set ottobre/ott novembre/nov dicembre/dic
nl: januari/jan februari/feb maart/mrt april/apr mei juni/jun juli/jul augustus/aug september/sep
  oktober/okt november/nov december/dec
pl: stycznia/sty/styczeń lutego/lut/luty marca/mar/marzec kwietnia/kwi/kwiecień maja/maj
  czerwca/cze/czerwiec lipca/lip/lipiec sierpnia/sie/sierpień września/wrz/wrzesień
  października/paź/październik listopada/lis/listopad grudnia/gru/grudzień
tr: ocak/oca şubat/şub mart/mar nisan/nis mayıs/may haziran/haz temmuz/tem ağustos/ağu eylül/eyl
  ekim/eki kasım/kas aralık/ara
fa: ژانویه فوریه مارس آوریل مه ژوئن ژوئیه اوت سپتامبر اکتبر نوامبر دسامبر
id: januari/jan februari/feb maret/mar april/apr mei juni/jun juli/jul agustus/agu september/sep
  oktober/okt november/nov desember/des
cs: ledna/led/leden února/úno/únor března/bře/březen dubna/dub/duben května/kvě/květen
  června/čvn/červen července/čvc/červenec srpna/srp/srpen září/zář října/říj/říjen
  listopadu/lis/listopad prosince/pro/prosinec
uk: січня/січ/січень лютого/лют/лютий березня/бер/березень квітня/квіт/квітень травня/трав/травень
  червня/черв/червень липня/лип/липень серпня/серп/серпень вересня/вер/вересень жовтня/жовт/жовтень
  листопада/лист/листопад грудня/груд/грудень
hu: január/jan február/febr március/márc április/ápr május/máj június/jún július/júl augusztus/aug
  szeptember/szept október/okt november/nov december/dec
ar: يناير/كانونالثاني/جانفي فبراير/شباط/فيفري مارس/آذار أبريل/نيسان/أفريل مايو/أيار/ماي
  يونيو/حزيران/جوان يوليو/تموز/جويلية/يوليوز أغسطس/آب/أوت/غشت سبتمبر/أيلول/شتنبر أكتوبر/تشرينالأول
  نوفمبر/تشرينالثاني/نونبر ديسمبر/كانونالأول/دجنبر
sv: januari/jan februari/feb mars april/apr maj juni juli augusti/aug september/sep oktober/okt
  november/nov december/dec
ro: ianuarie/ian februarie/feb martie/mar aprilie/apr mai iunie/iun iulie/iul august/aug
  septembrie/sept octombrie/oct noiembrie/nov decembrie/dec
el: ιανουαρίου/ιαν/ιανουάριος φεβρουαρίου/φεβ/φεβρουάριος μαρτίου/μαρ/μάρτιος/μάρ
  απριλίου/απρ/απρίλιος μαΐου/μαΐ/μάιος/μάι ιουνίου/ιουν/ιούνιος/ιούν ιουλίου/ιουλ/ιούλιος/ιούλ
  αυγούστου/αυγ/αύγουστος/αύγ σεπτεμβρίου/σεπ/σεπτέμβριος οκτωβρίου/οκτ/οκτώβριος
  νοεμβρίου/νοε/νοέμβριος/νοέ δεκεμβρίου/δεκ/δεκέμβριος
da: januar/jan februar/feb marts/mar april/apr maj juni/jun juli/jul august/aug september/sep
  oktober/okt november/nov december/dec
fi: tammikuuta/tammi/tammikuu helmikuuta/helmi/helmikuu maaliskuuta/maalis/maaliskuu
  huhtikuuta/huhti/huhtikuu toukokuuta/touko/toukokuu kesäkuuta/kesä/kesäkuu
  heinäkuuta/heinä/heinäkuu elokuuta/elo/elokuu syyskuuta/syys/syyskuu lokakuuta/loka/lokakuu
  marraskuuta/marras/marraskuu joulukuuta/joulu/joulukuu
he: ינואר/ינו פברואר/פבר מרץ אפריל/אפר מאי יוני יולי אוגוסט/אוג ספטמבר/ספט אוקטובר/אוק נובמבר/נוב
  דצמבר/דצמ
sk: januára/jan/január februára/feb/február marca/mar/marec apríla/apr/apríl mája/máj júna/jún
  júla/júl augusta/aug/august septembra/sep/september októbra/okt/október novembra/nov/november
  decembra/dec/december
th: มกราคม/มค กุมภาพันธ์/กพ มีนาคม/มีค เมษายน/เมย พฤษภาคม/พค มิถุนายน/มิย กรกฎาคม/กค สิงหาคม/สค
  กันยายน/กย ตุลาคม/ตค พฤศจิกายน/พย ธันวาคม/ธค
bg: януари/яну февруари/фев март април/апр май юни юли август/авг септември/сеп октомври/окт
  ноември/ное декември/дек
nb: januar/jan februar/feb mars/mar april/apr mai juni/jun juli/jul august/aug september/sep
  oktober/okt november/nov desember/des
lt: sausio/saus/sausis vasario/vas/vasaris kovo/kov/kovas balandžio/bal/balandis gegužės/geg/gegužė
  birželio/birž/birželis liepos/liep/liepa rugpjūčio/rugp/rugpjūtis rugsėjo/rugs/rugsėjis
  spalio/spal/spalis lapkričio/lapkr/lapkritis gruodžio/gruod/gruodis
sr: јануар/јан/januar/jan фебруар/феб/februar/feb март/мар/mart/mar април/апр/april/apr мај/maj
  јун/jun јул/jul август/авг/avgust/avg септембар/сеп/septembar/sep октобар/окт/oktobar/okt
  новембар/нов/novembar/nov децембар/дец/decembar/dec
sl: januar/jan februar/feb marec/mar april/apr maj junij/jun julij/jul avgust/avg september/sep
  oktober/okt november/nov december/dec
ca: gener/gen febrer/febr març abril/abr maig juny juliol/jul agost/ag setembre/set octubre/oct
  novembre/nov desembre/des
et: jaanuar/jaan veebruar/veebr märts aprill/apr mai juuni juuli august/aug september/sept
  oktoober/okt november/nov detsember/dets
hi: जनवरी/जन फ़रवरी/फ़र मार्च अप्रैल मई जून जुलाई/जुल अगस्त/अग सितंबर/सित अक्टूबर/अक्टू
  नवंबर/नव दिसंबर/दिस
bn: জানুয়ারি/জানু ফেব্রুয়ারি/ফেব মার্চ এপ্রিল/এপ্রি মে জুন জুলাই/জুল আগস্ট/আগ সেপ্টেম্বর/সেপ/সেপ্ট
  অক্টোবর/অক্টো নভেম্বর/নভে ডিসেম্বর/ডিসে
ms: januari/jan februari/feb mac april/apr mei jun julai/jul ogos/ogo september/sep oktober/okt
  november/nov disember/dis
hr: siječnja/sij/siječanj veljače/velj/veljača ožujka/ožu/ožujak travnja/tra/travanj
  svibnja/svi/svibanj lipnja/lip/lipanj srpnja/srp/srpanj kolovoza/kol/kolovoz rujna/ruj/rujan
  listopada/lis/listopad studenoga/stu/studeni prosinca/pro/prosinac
"""
# Those of the Solar Hijri calendar, which Persian pages use.
_SOLAR_MONTH_NAMES: Final = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند"
_SOLAR_YEARS: Final = range(1300, 1500)
_SOLAR_EPOCH: Final = date(622, 3, 21)  # Its first day, by the usual 33-year cycle of leap years.
_BUDDHIST_YEARS: Final = range(2400, 2700)  # On Thai pages.
_BUDDHIST_OFFSET: Final = 543
_YEARS: Final = range(1600, 2100)
_LONGEST_DATE: Final = 200
_FIRST_OTHER_DIGIT: Final = 0x660  # Arabic's zero.
_LONGEST_MONTH: Final = 32  # With all that may stand between a day and its year.

# `\w` has no vowel signs of India or Thailand.
_LETTER: Final = r"[^\s\d!-@\[-`{-´¶-¿،–-…]"
# Two words in the Levant, and two initials in Thailand.
_NAME: Final = (
    rf"(?<!{_LETTER})(?P<name>{_LETTER}{{1,14}}+(?:(?: ال|\.(?=[ก-ฮ])){_LETTER}{{1,5}})?)"
)
# These look behind only after their first digit, because `re` can skip quickly to such a start.
_YEAR: Final = r"(?P<year>\d(?<!\d\d)\d{3})(?!\d)"
_DAY: Final = r"(?P<day>\d(?<!\d\d)\d?)(?:st|nd|rd|th|er|[º°])?"
_MONTH: Final = r"(?P<month>\d\d?)"
_MONTH_FIRST: Final = re.compile(rf"{_NAME}\.? ?{_DAY}(?:[,،] ?| ){_YEAR}", re.IGNORECASE)
_FORMS: Final = [_MONTH_FIRST] + [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_YEAR} ?[-/.年년] ?{_MONTH} ?[-/.月월] ?{_DAY}(?!\d)",
        rf"{_YEAR}(?:\.| m\.) {_NAME}\.? {_DAY}(?: d)?\.(?!\d)",
        rf"{_DAY}\.?[ -](?:de |of |d['’])?{_NAME}\.?[,،]?[ -](?:del? |[คพ]\.ศ\. ?)?{_YEAR}",
        rf"{_DAY}(?:\u200f?(?P<mark>[-/.]) ?| tháng | thg ){_MONTH}"
        rf"(?:\u200f?(?P=mark) ?|,? | năm ){_YEAR}",
        r"(?P<day>\d(?<![\w.]\d)\d)\.(?P<month>\d\d)\.(?P<year>[0-3]\d)(?!\.?\w)",
    )
]
_ISO: Final = re.compile(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}(?P<time>[T ][0-9]{2}:.*)?")


@final
class _Seen:
    """A date that the body shows."""

    def __init__(self, value: str, context: str) -> None:
        self.value: Final = value
        context = context.lower()
        self.is_change: Final = _has_any(context, _CHANGE) and not _has_any(context, _PUBLICATION)


def dates(evidence: Evidence, around: Surroundings, url: str) -> tuple[str | None, str | None]:
    """Return `published` and `modified`. A page with only the latter has it as both."""
    language = evidence.language
    near, far = around.shown(DATE)
    byline = _marked(evidence, near) + _written(around.texts, language)
    nodes = evidence.main_nodes + evidence.nodes
    microdata = [each for each in near + far if each.label.startswith("@datePublished")]
    published = (
        _first(evidence.stated(evidence.articles, "datePublished"), language)
        or _first(evidence.declared_as_any(_PUBLISHED), language)
        or _first(evidence.stated(nodes, "datePublished"), language)
        or _first(evidence.stated(nodes, "dateCreated"), language)
        or _first([each.value or clean(each.text) for each in microdata[:1]], language)
        or _first_seen(byline, False)
        or _first(_IN_URL.findall(url), language)
    )
    modified = (
        _first(evidence.stated(nodes, "dateModified"), language)
        or _first(evidence.declared_as_any(_MODIFIED), language)
        or _first_seen(byline, True)
    )
    if not byline and not (published and modified):
        seen = _marked(evidence, far) + _written(
            evidence.captioned(_CAPTIONS, _CAPTIONED), language
        )
        published = published or _first_seen(seen, False)
        modified = modified or _first_seen(seen, True)
    # Some sites declare the day of the last build. Time zones explain a day's difference.
    if published and byline and _day(published) - _day(byline[0].value) > 1:
        published = byline[0].value
    return published or modified or None, modified or None


def _first(texts: list[str], language: str) -> str:
    for text in texts:
        if value := _first_date(text, language):
            return value
    return ""


def _first_seen(seen: list[_Seen], is_change: bool) -> str:
    return next((each.value for each in seen if each.is_change == is_change), "")


def _day(value: str) -> int:
    return date.fromisoformat(value[:10]).toordinal()


def _has_any(text: str, parts: list[str]) -> bool:
    return any(part in text for part in parts)


def _spaced(text: str) -> str:
    return clean(text.replace(INLINE, " "))


def _marked(evidence: Evidence, elements: list[Shown]) -> list[_Seen]:
    """The dates of elements for them, up to where there is one of each kind."""
    seen: list[_Seen] = []
    language = evidence.language
    for each in elements:
        text = _spaced(each.text)
        if value := _first([each.value, text[:_LONGEST_MARKED]], language):
            before = evidence.text(each.start - _LEAD, each.start)
            seen.append(_Seen(value, f"{each.label} {before} {text[:_LEAD]}"))
            if seen[-1].is_change != seen[0].is_change:
                break
    return seen


def _written(texts: list[str], language: str) -> list[_Seen]:
    seen: list[_Seen] = []
    for text in texts:
        before = ""
        for block in text.split(BLOCK) if may_have_date(text) else []:
            is_prose = len(block) >= _SENTENCE
            block = _spaced(block[:_LEAD] if is_prose else block)
            for start, _, value in dates_in(block, language):
                if start == 0 or not is_prose:
                    caption = before if _LONE_CAPTION.fullmatch(before) else ""
                    seen.append(_Seen(value, f"{caption} {block[:start]}"[-_LEAD:]))
            before = block
    return seen


# Reading a date


def _folded(name: str) -> str:
    """Without case, accents or dots, and with one form of letters that keyboards have two of."""
    name = name.casefold().replace(".", "").replace(" ", "")
    if name.isascii():
        return name
    letters = [
        each for each in unicodedata.normalize("NFD", name) if not unicodedata.combining(each)
    ]
    return "".join(letters).replace("ı", "i").replace("ي", "ی").rstrip("׳॰")


def _numbered(months: list[str]) -> dict[str, int]:
    return {
        name: index + 1 for index, names in enumerate(months) for name in _folded(names).split("/")
    }


def _months_by_language() -> dict[str, dict[str, int]]:
    words = _MONTH_NAMES.split()
    return {words[i][:-1]: _numbered(words[i + 1 : i + 13]) for i in range(0, len(words), 13)}


_MONTHS_IN: Final = _months_by_language()
_MONTHS: Final = {
    name: number for months in list(_MONTHS_IN.values())[::-1] for name, number in months.items()
}
_SOLAR_MONTHS: Final = _numbered(_SOLAR_MONTH_NAMES.split())


def is_month(word: str, language: str) -> bool:
    """Whether it names a month in `language` or in English."""
    return _own_month(_folded(word), language) > 0


def may_have_date(text: str) -> bool:
    return _earliest_date(text) < len(text)


def _earliest_date(text: str) -> i64:
    """Before this no date begins: each has a year and a day near each other, or `dd.dd`."""
    size: i64 = len(text)
    # The length and the end of the last number, and the length of the one being read.
    last: i64 = 0
    last_end: i64 = 0
    digits: i64 = 0
    for i in range(size + 1):
        code: i64 = ord(text[i]) if i < size else 0
        if ord("0") <= code <= ord("9") or (code >= _FIRST_OTHER_DIGIT and isdigit(i32(code))):
            digits += 1
        elif digits:
            gap = i - digits - last_end
            has_year = max(last, digits) == 4 and 0 < min(last, digits) <= 2
            is_dotted = last == digits == 2 and gap == 1 and text[last_end] == "."
            if is_dotted or (has_year and gap <= _LONGEST_MONTH):
                return max(last_end - last - _LONGEST_MONTH, 0)
            last, last_end, digits = digits, i, 0
    return size


def _first_date(text: str, language: str) -> str:
    """In ISO 8601, or empty if there is none. One that was so written keeps its time and zone."""
    text = text[:_LONGEST_DATE].strip()
    iso = _ISO.fullmatch(text)
    if iso is not None:
        try:
            moment = datetime.fromisoformat(text.replace(" UTC", "Z"))
        except ValueError:
            pass
        else:
            # Year 1 and the Unix epoch are what a missing date is printed as.
            if moment.year == 1 or moment.date() == date(1970, 1, 1):
                return ""
            if moment.year in _YEARS:
                exact = moment.replace(microsecond=0) if iso["time"] else moment.date()
                return exact.isoformat()
    found = dates_in(text, language)
    return found[0][2] if found else ""


def dates_in(text: str, language: str) -> list[tuple[int, int, str]]:
    """The start, end and value of each date. `language` decides what 3/4/2020 means."""
    found: list[tuple[int, int, str]] = []
    earliest = _earliest_date(text)
    if earliest < len(text):
        for form in _FORMS:
            for match in form.finditer(text, earliest):
                try:
                    found.append((match.start(), match.end(), _date(match, language).isoformat()))
                except ValueError:
                    continue
    return sorted(found)


def _date(match: re.Match[str], language: str) -> date:
    """Raises `ValueError` for what only looks like a date."""
    parts = match.groupdict()
    year, day = int(parts["year"]), int(parts["day"])
    language = language.lower()
    if "name" not in parts:
        month = int(parts["month"])
        mark = parts.get("mark")
        is_american = language in ("", "en", "en-us") and mark != "." and day <= 12
        if mark and (month > 12 or is_american):
            day, month = month, day
        if year in _SOLAR_YEARS and language.startswith("fa"):
            return _solar_date(year, month, day)
    else:
        name = _folded(parts["name"])
        if year in _SOLAR_YEARS:
            return _solar_date(year, _SOLAR_MONTHS.get(name, 0), day)
        month = _own_month(name, language)
        # In "Surface Pro 9 2022" there is no Czech December.
        if not month and not (match.re is _MONTH_FIRST and len(name) <= 3):
            month = _MONTHS.get(name) or _MONTHS.get(name.removeprefix("ב"), 0)  # Hebrew's "in".
    if len(parts["year"]) == 2 and not language.startswith("en"):
        year += 2000
    elif year in _BUDDHIST_YEARS and (language.startswith("th") or not match[0].isascii()):
        year -= _BUDDHIST_OFFSET
    if year not in _YEARS:
        raise ValueError(year)
    return date(year, month, day)


def _own_month(name: str, language: str) -> int:
    english = _MONTHS_IN["en"]
    return _MONTHS_IN.get(language[:2].lower(), english).get(name) or english.get(name, 0)


def _solar_date(year: int, month: int, day: int) -> date:
    """Its first six months have 31 days, and the next five 30."""
    if not (1 <= month <= 12 and 1 <= day <= 31):
        raise ValueError(month, day)
    days = 365 * (year - 1) + (8 * year + 21) // 33 + 30 * (month - 1) + min(month - 1, 6)
    return _SOLAR_EPOCH + timedelta(days + day - 1)
