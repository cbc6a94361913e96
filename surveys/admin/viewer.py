"""The viewer for a collection's team, and the link with which its owner shows a passage to others."""

import secrets

from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import reverse

from stimuli.admin.frame import collection_page, page_url
from stimuli.models import Collection, SharedLink
from surveys.participant.viewer import viewer
from workspace.access import Role
from workspace.frame import AdminRequest


@collection_page("passages/<int:passage_id>/viewer/", "viewer", under="collection_change", post=Role.OWNER)
def view_passage(request: AdminRequest, collection: Collection, passage_id: int) -> HttpResponse:
    passage = get_object_or_404(collection.passages, pk=passage_id)
    links = SharedLink.objects.filter(passage=passage)
    if request.method == "POST":
        if "share" in request.POST:
            links.get_or_create(passage=passage, defaults={"token": secrets.token_hex(16)})
        elif "revoke" in request.POST:
            links.delete()
        return HttpResponseRedirect(request.get_full_path())
    link, is_owner = links.first(), request.frame.is_owner
    address = request.build_absolute_uri(reverse("viewer", args=[link.token])) if link and is_owner else ""
    back = page_url(collection, "passage", passage_id)
    page = viewer(request, passage, back=back, is_owner=is_owner, address=address)
    # Under no-referrer a browser posts with no origin, which the CSRF check refuses.
    del page["Referrer-Policy"]
    return page
