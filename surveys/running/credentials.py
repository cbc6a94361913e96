"""The consent form's nonce, the secret that it becomes, and the lesser pass that a recruiter ID earns."""

import re
import secrets

from django.core import signing
from django.utils.crypto import salted_hmac

from surveys.models import Participant, Study

TOKEN = re.compile(r"[0-9a-f]{32}")


def new_nonce(study: Study) -> str:
    return signing.Signer(salt=f"consent {study.pk}").sign(
        f"{study.current_version_id}.{secrets.token_hex(16)}"
    )


def read_nonce(study: Study, nonce: str) -> tuple[int, str] | None:
    """The version whose consent was shown, and the token. One nonce always gives the same token."""
    try:
        value = signing.Signer(salt=f"consent {study.pk}").unsign(nonce)
    except signing.BadSignature:
        return None
    return int(value.partition(".")[0]), salted_hmac("token", value, algorithm="sha256").hexdigest()[:32]


def credential(participant: Participant, token: str | None) -> str:
    """Their own token if the visitor has it. Otherwise a pass that can continue but not withdraw."""
    return (
        token
        if token and token == participant.token
        else signing.Signer(salt="pass").sign(str(participant.pk))
    )


def read_credential(text: str) -> str | int | None:
    """A token as it is; a pass as its participant's ID."""
    if TOKEN.fullmatch(text):
        return text
    try:
        return int(signing.Signer(salt="pass").unsign(text))
    except signing.BadSignature:
        return None
