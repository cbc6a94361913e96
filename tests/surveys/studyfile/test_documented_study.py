import re

from tests.studies import published
from tests.visitors import Visitor


def test_the_study_in_the_docs_runs(db, request):
    page = (request.config.rootpath / "docs" / "reference" / "study-files.md").read_text()
    study = published(re.findall(r"```yaml\n(.*?)```", page, re.S)[0])
    assert Visitor(study).submit().submit(q1="3").answers == {"h1_trust": 3}
