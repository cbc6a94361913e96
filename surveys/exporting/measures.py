"""Tasks' measures, as an export or a report reads them."""

from analysis.spec.design import Design, Page, Value
from surveys.exporting.studydata import StudyData
from surveys.measures.pages import NewestGold, VersionPages, pages_by_version
from surveys.measures.people import Person, measured, people_in
from surveys.measures.planned import used_by
from surveys.measures.trials import Measurer, every_measure
from surveys.models import Participant
from surveys.versions.plans import working_plan
from workspace.progress import progress_bar


def measure_keys(data: StudyData) -> dict[str, str]:
    """Return the description of each measure, by its key."""
    return {
        question.key: question.text
        for _, question, _ in data.columns.values()
        if question.source == "measure"
    }


def measures_of(data: StudyData) -> dict[str, dict[str, Value]]:
    """Return the measures by participant and column. They are read once for a whole export."""
    if data.measured is None:
        data.measured = _read(data) if data.size and measure_keys(data) else {}
    return data.measured


def _read(data: StudyData) -> dict[str, dict[str, Value]]:
    awaited = every_measure if data.slow_measures else used_by(working_plan(data.study, data.alias))
    measurer = Measurer(awaited)
    by_code = {}
    with progress_bar("participants", total=data.size) as progress:
        for person, values in measured(people_of(data), pages_of(data), data.alias, measurer):
            by_code[person.code] = values
            progress.update()
    return by_code


def people_of(data: StudyData) -> list[Person]:
    return people_in(Participant.objects.using(data.alias).filter(study=data.study, origin__in=data.origins))


def pages_of(data: StudyData) -> dict[int, VersionPages]:
    """Return each version's pages, by its primary key."""
    designs = {version.pk: data.designs[version.number] for version in data.versions}
    return pages_by_version(designs, data.designs[max(data.designs)])


def with_newest_gold(page: Page, newest: Design) -> Page:
    """Return one page with its task's gold standard from the newest version."""
    return NewestGold(newest).applied_to(page)
