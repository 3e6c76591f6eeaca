"""Renders the content as one self-contained page."""

from functools import cache
from os import PathLike
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from encadvisor import __version__
from encadvisor.atomic import replacing
from encadvisor.profiling.anonymity import MIN_ROWS
from encadvisor.report import charts, numbers
from encadvisor.report.attention import TOPICS
from encadvisor.report.content import Content
from encadvisor.report.handover import BATCH_ROWS
from encadvisor.report.privacy import shareable_without_counts
from encadvisor.report.probe import MOST_COMPARED
from encadvisor.report.reading import ShownProfile, group_relations
from encadvisor.resources import data_folder

if TYPE_CHECKING:
    from encadvisor.advice import Advice
    from encadvisor.profiling import Profile

Destination = str | PathLike[str] | None
_MOST_CARDS = 150
_OWN_BASE = '<head><base href="about:srcdoc">'


def advice_page(advice: Advice, path: Destination = None) -> str:
    return page_of("advice.html", path, report=Content.of(advice))


def profile_page(profile: Profile, path: Destination = None) -> str:
    readings = [ShownProfile.of(found, shareable_without_counts(found)) for found in profile.values()]
    found = {"readings": readings, "relations": group_relations(profile), "suspicions": profile.suspicions}
    return page_of("profile.html", path, n_rows=profile.n_rows, **found)


def framed(page: str) -> str:
    """A page inside a notebook's own, sharing no style, script or id with it."""
    # Without a base of its own, a link within the frame would load the notebook into it.
    return _environment().get_template("frame.html").render(page=page.replace("<head>", _OWN_BASE, 1))


def page_of(template: str, path: Destination, **content: Any) -> str:
    # A badly decoded file can leave lone surrogates in a label, which UTF-8 cannot hold.
    page = _environment().get_template(template).render(content).encode(errors="replace")
    if path is not None:
        with replacing(path) as draft:
            draft.write_bytes(page)
    return page.decode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(data_folder("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=numbers.number,
        round_number=numbers.round_number,
        percent=numbers.percent,
        duration=numbers.duration,
        counted=numbers.counted,
    )
    environment.globals.update(
        axis_over=charts.Axis.over,
        ring=charts.ring,
        version=__version__,
        TOPICS=TOPICS,
        MIN_ROWS=MIN_ROWS,
        BATCH_ROWS=BATCH_ROWS,
        MOST_CARDS=_MOST_CARDS,
        MOST_COMPARED=MOST_COMPARED,
    )
    return environment
