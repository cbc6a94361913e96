"""A task's own file: JSON Lines, with a record for each page on which it was done."""

from pathlib import Path

import msgspec

from analysis.spec.design import Design
from surveys.exporting.measures import measurers_of
from surveys.exporting.studydata import StudyData
from surveys.exporting.visits import visits
from surveys.tasks import task_kinds


def record_files() -> dict[str, str]:
    """Return the kind of task that writes each file, by the file's name without its ending."""
    return {kind.export_name: name for name, kind in task_kinds().items() if kind.export_name}


def uses(design: Design, kind: str) -> bool:
    return any(page.task and page.task.kind == kind for page in design.pages)


def write_records(kind: str, data: StudyData, path: Path) -> None:
    measurers = measurers_of(data)
    with path.open("wb") as file:
        for visit in visits(data):
            who = {"participant": visit.participant, "group": visit.group, "version": visit.version}
            for index, task, work in measurers[visit.version].works(visit.responses):
                record = task_kinds()[kind].export_record(work) if task.kind == kind else None
                if record:
                    page = data.designs[visit.version].pages[index]
                    where = {"item": page.item, "condition": page.condition, "practice": page.practice}
                    line = msgspec.json.encode({**who, **where, "simulated": data.simulated, **record})
                    file.write(line + b"\n")
