"""Finds the places that texts mention: "Brooklyn NY" is one mention, and "NYC / LA" is two."""

from typing import NamedTuple

import numpy as np

from tagdrift.geo.places.bare_names import bare_names
from tagdrift.geo.places.gazetteer import NOWHERE, UNKNOWN, Flags, Gazetteer, Indices
from tagdrift.geo.places.groups import following, previous
from tagdrift.geo.places.phrases import Gap, Phrases
from tagdrift.geo.places.prior import Prior
from tagdrift.geo.places.qualified_names import after_regions, before_qualifiers


class Mentions(NamedTuple):
    """By phrase."""

    place: Indices  # at the phrase that names a mention; NOWHERE at the others
    weak: Flags  # the bare name of a small town, or of several places
    qualified: Flags  # the next phrase is a place that holds this one


def find_mentions(gazetteer: Gazetteer, prior: Prior, phrases: Phrases) -> Mentions:
    reading, _ = before_qualifiers(gazetteer, prior, phrases)
    qualified = reading != UNKNOWN
    free = ~qualified & ~previous(qualified)
    reading[previous(qualified)] = UNKNOWN  # "Brampton, Ontario, Canada" is one place

    at, later = after_regions(gazetteer, prior, phrases, free)
    reading[at] = later
    free[at] = free[at - 1] = False
    place = gazetteer.place[reading].astype(np.intp)

    at, bare, is_weak = bare_names(gazetteer, prior, phrases, free)
    weak = np.zeros(len(place), bool)
    place[at], weak[at] = bare, is_weak

    # "Fresno, Maine" is not in California, nor "Coastal Bend Texas" in Oregon.
    is_region = gazetteer.is_region(place) & ~weak
    heads_list = (phrases.after == Gap.COMMA) & ~qualified & ~phrases.is_last  # "DC, MD, VA"
    joined = (phrases.after == Gap.COMMA) | (weak & (phrases.after < Gap.COMMA))
    place[free & ~is_region & joined & following(is_region & ~heads_list)] = NOWHERE
    return Mentions(place, weak, qualified)
