from surveys.review.checks import review
from surveys.studyfile.loading import load, read_study_file
from surveys.versions.chart import flow


def test_the_chart_marks_only_the_pages_that_differ(db):
    study = load(read_study_file("trust-survey"))
    chart = flow(review(study).design)
    assert list(chart) == ["control", "disfluent", "misleading"]
    for drawn in chart.values():
        assert [step.number for trial in drawn for step in trial.steps if step.differs] == [8, 9]
