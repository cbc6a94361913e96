"""The consent form's nonce, the secret that it becomes, and the lesser pass that a recruiter ID earns."""

import re
import secrets

from django.core import signing
from django.utils.crypto import constant_time_compare, salted_hmac

from surveys.models import Participant, Study
from surveys.records import store

TOKEN = re.compile(r"[0-9a-f]{32}")
PASS = re.compile(r"([0-9]{1,18}):[\w-]+")


def new_nonce(study: Study) -> str:
    return _nonce_signer(study).sign(f"{study.current_version_id}.{secrets.token_hex(16)}")


def read_nonce(study: Study, nonce: str) -> tuple[int, str] | None:
    """Returns the ID of the version whose consent was shown, and the token that this nonce always gives."""
    try:
        value = _nonce_signer(study).unsign(nonce)
    except signing.BadSignature:
        return None
    version_id = int(value.partition(".")[0])
    token = salted_hmac("token", value, algorithm="sha256").hexdigest()[:32]
    return version_id, token


def _nonce_signer(study: Study) -> signing.Signer:
    return signing.Signer(salt=f"consent {study.pk}")


def credential(participant: Participant, token: str | None) -> str:
    """Returns their token if the visitor has it, or else a pass that can continue but not withdraw."""
    return token if token and token == participant.token else _pass(participant.pk, participant.seed)


def holder(secret: str) -> store.Whereabouts | None:
    """Returns the participant whose token or pass this is."""
    if TOKEN.fullmatch(secret):
        return store.find(secret)
    match = PASS.fullmatch(secret)
    if match is None:
        return None
    who = store.find(int(match[1]))
    return who if who and constant_time_compare(secret, _pass(who.id, who.seed)) else None


def _pass(participant_id: int, seed: int) -> str:
    # After a restore, an ID may go to someone else. Their seed will differ.
    return signing.Signer(salt=f"pass {seed}").sign(str(participant_id))
