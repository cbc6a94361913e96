import hashlib
from typing import Any

import msgspec
from django.db import transaction

from analysis.errors import InputError
from surveys.models import Study, Tally, Version
from surveys.review.checks import review
from surveys.studyfile.dumping import dump, without_live_settings
from surveys.versions.completing import completed
from surveys.versions.targets import sample_has_changed, targets_of


def publish(study: Study, *, user: Any = None, afresh: bool = False, and_open: bool = True) -> Version:
    """Freezes the draft, unless nothing has changed. Counts carry on, unless `afresh`."""
    reviewed = review(study)
    if reviewed.errors:
        messages = [error.message for error in reviewed.errors]
        raise InputError.listing(f"“{study.slug}” cannot be published:", messages)
    design = completed(reviewed.design)
    design_json = msgspec.json.encode(design)
    document_json = msgspec.json.encode(without_live_settings(dump(reviewed.draft)))
    digest = hashlib.sha256(design_json + document_json).hexdigest()

    with transaction.atomic():
        study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
        version = study.current_version
        unchanged = version and version.document_json == document_json.decode() and version.has_design(design)
        if version is None or afresh or not unchanged or sample_has_changed(version, study):
            cohort = version.cohort + afresh if version else 1
            version = Version.objects.create(
                study=study,
                number=version.number + 1 if version else 1,
                cohort=cohort,
                digest=digest,
                design_json=design_json.decode(),
                document_json=document_json.decode(),
                targets=targets_of(study, cohort, reviewed.design.groups),
                refill=study.refill,
                published_by=user,
            )
            tallies = [Tally(study=study, cohort=version.cohort, group=g.key) for g in reviewed.design.groups]
            Tally.objects.bulk_create(tallies, ignore_conflicts=True)
        study.current_version = version
        if and_open:
            study.state = Study.State.OPEN
        study.save(update_fields=["current_version", "state"])
    return version
