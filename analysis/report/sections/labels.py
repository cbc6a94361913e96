"""The section of a study whose plan has label rules: agreement, and each label's verdict."""

from math import isnan
from statistics import fmean

from analysis.data.dataset import Dataset
from analysis.report import apa
from analysis.report.blocks import Prose, ReportPart, ReportSection, ReportTable
from analysis.results.agreement import Agreement, Rated, Shown, agreement, rated_translations
from analysis.spec.label_rules import VERDICTS, LabelRule, labels_met, rated_questions, verdict


def labels_section(data: Dataset) -> ReportSection:
    rules = data.plan.label_rules
    blocks: list[ReportPart] = []
    if rules:
        translations = rated_translations(data)
        blocks = [
            agreement_table(agreement(data, translations)),
            _verdicts(translations, rules),
            _rules(rules),
        ]
        frozen = data.context.frozen_plan
        if frozen and set(frozen.label_rules) != set(rules):
            before = [f"{rule.label}. {rule}" for rule in frozen.label_rules] or ["There were none."]
            blocks.append(Prose(before, "The rules have changed. These were frozen", bullets=True))
    return ReportSection("labels", "Label check", blocks)


def _coefficient(value: float) -> str:
    return "not estimable" if isnan(value) else apa.fraction(value)


def agreement_table(agreements: list[Agreement]) -> ReportTable:
    rows = []
    for each in agreements:
        counts = [f"{each.translations:,}", f"{each.ratings:,}"]
        rows.append([each.question, each.level, *counts, _coefficient(each.alpha), _coefficient(each.kappa)])
    return ReportTable(
        "agreement",
        "Agreement between raters",
        ["Question", "Level", "Translations", "Ratings", "Krippendorff's α", "Fleiss' kappa"],
        rows,
        "1 is perfect agreement and 0 is chance. Alpha uses the question's level of measurement; "
        "kappa counts only identical answers, so it needs options to choose from.",
        text_columns=2,
    )


def _spread(ratings: list[float]) -> str:
    low, high = min(ratings), max(ratings)
    return f"all {low:g}" if low == high else f"{low:g} to {high:g}"


def rating_cells(rated: Rated, rules: list[LabelRule]) -> list[str]:
    """Return the number of raters, then a cell for each question with its mean above its range."""
    ratings = [rated.ratings[key] for key in rated_questions(rules)]
    means = [f"{fmean(each):.2f}\n{_spread(each)}" if each else apa.ABSENT for each in ratings]
    return [f"{min(map(len, ratings)):,}", *means]


def _verdicts(translations: dict[Shown, Rated], rules: list[LabelRule]) -> ReportTable:
    rows = [
        [
            f"{rated.item}\n{rated.stimulus.passage}, {rated.stimulus.system}",
            rated.stimulus.label or apa.ABSENT,
            VERDICTS[verdict(rated.stimulus.label, rated.ratings, rules)]
            if rated.stimulus.label
            else apa.ABSENT,
            ", ".join(labels_met(rated.ratings, rules)) or apa.ABSENT,
            *rating_cells(rated, rules),
        ]
        for rated in translations.values()
    ]
    columns = ["Translation", "Label", "Verdict", "Meets the rules of", "Raters", *rated_questions(rules)]
    note = "Means, with the lowest and highest answer. A label with no rule or too few raters is unconfirmed."
    return ReportTable(
        "labels", "Each translation's label, as published", columns, rows, note, text_columns=4
    )


def _rules(rules: list[LabelRule]) -> ReportTable:
    labels = dict.fromkeys(rule.label for rule in rules)
    rows = [[label, "; ".join(str(rule) for rule in rules if rule.label == label)] for label in labels]
    note = "The default thresholds are TrustSurvey's own, not a published standard."
    return ReportTable(
        "label-rules", "What confirms a label", ["Label", "All of these"], rows, note, text_columns=2
    )
