"""Numbers and times of day that are written as text."""

from math import nan

from encadvisor.backends.onnx.graph import Tensor
from encadvisor.backends.onnx.texts import Texts, from_python, literal
from encadvisor.backends.patterns import SPACE
from encadvisor.reading import AmountReader, ClockReader
from encadvisor.reading.dates.clock import AFTERNOONS, CLOCK_PATTERN, HALF_OF_DAY, PACKED_PATTERN
from encadvisor.reading.numbers.amounts import GROUP_MARKS, LONGEST_AMOUNT, amount_pattern, number_pattern
from encadvisor.reading.words import FULL_WIDTH, HALF_WIDTH, LONGEST_LABEL
from encadvisor.table.levels import PLAIN_NUMBER

_TO_HALF_WIDTH = dict(zip(FULL_WIDTH, HALF_WIDTH, strict=True))


def plain_numbers(texts: Texts) -> Tensor:
    """As `level_number`."""
    numbers = texts.only_if(PLAIN_NUMBER.pattern).numbers()
    return numbers.unless(texts.matches("(?i)true"), 1).unless(texts.matches("(?i)false"), 0)


def amounts(reader: AmountReader, texts: Texts, *, conforms: bool) -> Tensor:
    """With its sentinels. If it `conforms`, a text that cannot be read is tried with the other decimal mark."""
    plain = r"-?[0-9]{1,20}" + r"(?:\.[0-9]{1,20})?" * (reader.decimal == ".")
    endings = [gap + unit for unit in reader.factors for gap in ("", " ") if not unit[:1].isdigit()]
    factors = {
        ending: factor
        for ending in endings
        if reader.amount(f"2{ending}") == 2 * (factor := reader.factors[ending.strip()])
    }
    # Most texts are plain digits and perhaps a unit, which take few operators.
    if reader.factors == {"": 1}:
        quick = texts.tensor.where(texts.matches(plain), "nan").cast(float)
    else:
        quick = texts.first(f"^{plain}").numbers() * texts.without(f"^{plain}").tensor.mapped(factors, nan)

    def usual() -> Tensor:
        found = _amounts(reader, texts.only_if(f"(?s)[^{literal(FULL_WIDTH)}]*"))
        return found.mended(found.is_nan & texts.matches(f"(?s).*[0-9{literal(FULL_WIDTH)}].*"), unusual)

    def unusual() -> Tensor:
        narrow = _narrow(texts)
        found = _amounts(reader, narrow)
        return found.filled(_amounts(reader, narrow.translated({".": ",", ",": "."}))) if conforms else found

    return quick.mended(quick.is_nan & ~texts.is_missing, usual)


def _narrow(texts: Texts) -> Texts:
    return texts.only_if(f"(?s).{{0,{LONGEST_LABEL}}}").translated(_TO_HALF_WIDTH)


def _amounts(reader: AmountReader, texts: Texts) -> Tensor:
    texts = texts.stripped()
    if reader.within is not None:
        inner = texts.captured(reader.within, ends_early=True).stripped()
        texts = texts.of(inner.tensor.unless(inner.is_missing, texts.tensor))
    texts = texts.only_if(f"(?s).{{0,{LONGEST_AMOUNT}}}").only_if(from_python(amount_pattern(reader.decimal)))
    number = from_python(number_pattern(reader.decimal))
    digits = texts.first(number)
    digits = digits.joined(digits.split(f"[{literal(GROUP_MARKS[reader.decimal])}]"))
    size = (digits if reader.decimal == "." else digits.translated({reader.decimal: "."})).numbers()
    # What is left around the number is its unit.
    before = texts.first("^[^0-9.,]+").without("^[-−(]", "[-−]$", f"^{SPACE}+", f"{SPACE}+$")
    after = texts.without(f"^[^0-9.,]*{number}", r"\)$", f"^{SPACE}+", f"{SPACE}+$")
    factors = {unit: float(factor) for unit, factor in reader.factors.items() if factor}
    factor = before.tensor.op("StringConcat", after.tensor).mapped(factors, nan)
    return size.unless(texts.matches(r"(?s)(?:\(|[^0-9.,]*[-−]).*"), size.op("Neg")) * factor


def hours(reader: ClockReader, texts: Texts) -> Tensor:
    usual = _hours(reader, texts)
    return usual.mended(usual.is_nan & ~texts.is_missing, lambda: _hours(reader, _narrow(texts)))


def _hours(reader: ClockReader, texts: Texts) -> Tensor:
    texts = texts.stripped()
    clock = texts.only_if(f"(?i){from_python(CLOCK_PATTERN)}").without("[-+].*")  # without a zone's digits
    runs = clock.all("[0-9]+", at_least=4)
    hour, minute, second, fraction = (clock.of(runs.take(k)) for k in range(4))
    second = clock.of(second.between(after=".").tensor.op("StringConcat", fraction.tensor))
    # A zone such as "pmt" is no half of the day.
    half = clock.first(f"(?i)^(?:{from_python(HALF_OF_DAY)})|[0-9][^a-z0-9]*(?:{from_python(HALF_OF_DAY)})")
    is_late = half.matches(f"(?i).*(?:p.*|{'|'.join(map(literal, AFTERNOONS))})")
    whole = hour.numbers()
    whole = whole.where(half.is_missing, whole % 12 + is_late.cast(float) * 12)
    found = whole + minute.numbers(0) / 60 + second.numbers(0) / 3600
    if reader.packed:
        packed = texts.only_if(from_python(PACKED_PATTERN)).numbers()
        unit = packed.like(100).where(packed % 100 < 60, 10)  # 175 is 17:05
        found = ((packed / unit).op("Floor") + (packed % unit) / 60).filled(found)
    return (found % 24).unless(found > 24, nan)
