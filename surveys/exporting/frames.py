"""The export's tables as DataFrames. Numbers are floats with NaN, and missing text is empty."""

from collections.abc import Container

import numpy as np
import pandas as pd

from analysis.batching import batches
from surveys.exporting.participants import participants_table
from surveys.exporting.studydata import ExportTable, StudyData
from surveys.exporting.wide import wide_table

ROWS_AT_ONCE = 5000
NAMES = {"participant", "group", "status", "origin"}


def participants_frame(data: StudyData) -> pd.DataFrame:
    texts = NAMES | {"consented_at", "ended_at", "recruiter_status", "exclusion_reason", "page_order"}
    return _frame(participants_table(data), texts).astype({"version": int, "cohort": int, "pages": int})


def wide_frame(data: StudyData) -> pd.DataFrame:
    return _frame(wide_table(data), NAMES | data.text_columns).astype({"version": int})


def _frame(table: ExportTable, texts: Container[str]) -> pd.DataFrame:
    columns, rows = table
    parts = [[np.empty(0, object if name in texts else float)] for name in columns]
    for batch in batches(rows, ROWS_AT_ONCE):
        for name, arrays, values in zip(columns, parts, zip(*batch, strict=True), strict=True):
            if name in texts:
                arrays.append(np.array(["" if value is None else str(value) for value in values], object))
            else:
                arrays.append(np.array(values, float))
    series = (
        pd.Series(np.concatenate(arrays), name=name, dtype=str if name in texts else float)
        for name, arrays in zip(columns, parts, strict=True)
    )
    return pd.concat(series, axis=1).copy()
