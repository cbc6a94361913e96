from surveys.admin.frame import page_url
from surveys.admin.parts import change_url
from surveys.draft.drafts import whole_draft
from surveys.models import Condition, Item, Question
from surveys.review.publishing import publish
from surveys.studyfile.loading import load, read_study_file
from surveys.versions.changes import changes_since
from tests.surveys.admin.pages import row, save


def test_changes_are_listed_in_words(researcher, researcher_client):
    study = load(read_study_file("trust-survey"), owner=researcher)
    version = publish(study)
    assert changes_since(version, whole_draft(study)) == []
    save(
        researcher_client,
        change_url(row(study, Question, "mt_opinion")),
        {"text": "What is your own opinion of machine translation?"},
    )
    row(study, Item, "t5").delete()
    Item.objects.filter(key="t1").update(order=9)
    changes = changes_since(version, whole_draft(study))
    assert [(change.place, change.what) for change in changes] == [
        ("block background › stage about_you › question mt_opinion", "question"),
        ("block translations › item t5", "removed"),
        ("block translations", "items reordered"),
        ("passage library-fines", "removed"),
    ]
    assert (
        "your <del>overall </del><ins>own </ins>opinion"
        in researcher_client.get(page_url(study, "publish")).text
    )


def test_a_rename_is_one_change_however_much_refers_to_it(researcher, researcher_client):
    study = load(read_study_file("trust-survey"), owner=researcher)
    version = publish(study)
    renames = [(Condition, "misleading", "false"), (Question, "gist", "main_point"), (Item, "t4", "fourth")]
    for model, old, new in renames:
        save(researcher_client, change_url(row(study, model, old)), {"key": new})
    changes = changes_since(version, whole_draft(study))
    assert {change[1:] for change in changes} == {("renamed", old, new) for _, old, new in renames}
