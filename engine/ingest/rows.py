"""Each row as one whole number. Sorting those is many times quicker than pandas is with several columns."""

import numpy as np
import pandas as pd

from engine.data.arrays import Ints


def sort_keys(table: pd.DataFrame) -> Ints:
    """They sort as the rows do, column by column, with categories in their own order. Equal rows have equal keys."""
    keys = np.zeros(len(table), np.int64)
    for _, column in table.items():
        is_coded = column.dtype == "category"
        codes, distinct = (column.array.codes, column.cat.categories) if is_coded else pd.factorize(column, sort=True)
        keys *= len(distinct)
        keys += codes
    return keys


def has_repeats(table: pd.DataFrame) -> bool:
    """Whether some row is there twice."""
    keys = sort_keys(table)
    keys.sort()
    # With very many columns the keys wrap around, and two rows may share one by chance.
    return bool((keys[1:] == keys[:-1]).any() and table.duplicated().any())


def hash_of_rows(table: pd.DataFrame | None) -> int:
    """The same for the same rows in any order."""
    return 0 if table is None else int(pd.util.hash_pandas_object(table, index=False).to_numpy().sum())
