"""The area of admin that holds a collection's pages."""

from stimuli.models import Collection
from workspace.frame import Area

COLLECTIONS = Area(Collection, url_prefix="stimuli")
collection_page = COLLECTIONS.page
page_url = COLLECTIONS.page_url
to_page = COLLECTIONS.to_page
