import hashlib

import msgspec
from django.contrib.auth.models import User
from django.db import transaction

from analysis.errors import InputError
from analysis.spec.packing import pack
from surveys.models import Study, Tally, Version
from surveys.recruiting.launching import STATE_CHANGES
from surveys.recruiting.log import log
from surveys.review.checks import review
from surveys.studyfile.dumping import dump, without_live_settings
from surveys.versions.completing import completed
from surveys.versions.targets import sample_has_changed, targets_of


def publish(
    study: Study, *, user: User | None = None, afresh: bool = False, and_open: bool = True
) -> Version:
    """Store the draft as the current version, unless nothing has changed, and return that version.

    Counts carry on, unless `afresh`. A draft with errors raises InputError.
    """
    reviewed = review(study)
    if reviewed.errors:
        messages = [error.message for error in reviewed.errors]
        raise InputError.listing(f"“{study.slug}” cannot be published:", messages)
    design = completed(reviewed.design)
    design_json = msgspec.json.encode(design)
    document_json = msgspec.json.encode(without_live_settings(dump(reviewed.draft)))
    digest = hashlib.sha256(design_json + document_json).hexdigest()
    packed_json = pack(design_json)

    with transaction.atomic():
        study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
        version = before = study.current_version
        state_before = study.state
        same_document = version and version.document_json == document_json.decode()
        unchanged = version and same_document and (version.digest == digest or version.has_design(design))
        if version is None or afresh or not unchanged or sample_has_changed(version, study):
            number, cohort = 1, 1
            if version:
                number = version.number + 1
                cohort = version.cohort + 1 if afresh else version.cohort
            version = Version.objects.create(
                study=study,
                number=number,
                cohort=cohort,
                digest=digest,
                design_json=packed_json.decode(),
                document_json=document_json.decode(),
                targets=targets_of(study, cohort, reviewed.design.groups),
                refill=study.refill,
                published_by=user,
            )
            tallies = [Tally(study=study, cohort=cohort, group=group.key) for group in design.groups]
            Tally.objects.bulk_create(tallies, ignore_conflicts=True)
        study.current_version = version
        if and_open:
            study.state = Study.State.OPEN
        study.save(update_fields=["current_version", "state"])
        # The log of a study that a command made starts empty.
        if user or before:
            if version != before:
                action = "Started afresh with" if before and afresh else "Published"
                log(study, user, f"{action} version {version.number}")
            if study.state != state_before:
                log(study, user, STATE_CHANGES[study.state])
    return version
