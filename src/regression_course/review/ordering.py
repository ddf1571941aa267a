"""Puts like answers next to one another, so that a screen of them mostly earns one mark."""

import functools
import re

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage, optimal_leaf_ordering
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import TfidfVectorizer

LONGEST_TEXT_COMPARED = 600  # In characters.
MOST_ORDERED_FINELY = 400  # That takes a time which grows as the cube of their number.
_NUMBER = re.compile(r"[-−]?\d+(?:[.,]\d+)?")


@functools.lru_cache(maxsize=64)
def like_together(texts: tuple[str, ...], has_personal_numbers: bool) -> list[int]:
    """An order of the texts, by the runs of letters that they share."""
    if len(texts) < 3:
        return list(range(len(texts)))
    compared = [
        (_NUMBER.sub("0", text) if has_personal_numbers else text)[:LONGEST_TEXT_COMPARED] for text in texts
    ]
    counter = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 4), strip_accents="unicode", sublinear_tf=True
    )
    weights = counter.fit_transform([f"{text} ." for text in compared])
    distances = np.sqrt(np.clip(1 - squareform((weights @ weights.T).toarray(), checks=False), 0, None))
    tree = linkage(distances, "ward")
    if len(texts) <= MOST_ORDERED_FINELY:
        tree = optimal_leaf_ordering(tree, distances)
    return [int(leaf) for leaf in leaves_list(tree)]
