from datetime import date
from functools import cache

import pytest

from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.match import Matcher
from evenhand.pipeline.profile import build_profile
from evenhand.pipeline.vacancy import parse_advert


@pytest.fixture(scope="session")
def model():
    return DomainModel.shipped()


@pytest.fixture(scope="session")
def analyse(encoder, linker):
    @cache
    def analyse(text):
        profile = build_profile(text, date(2026, 1, 1))
        vectors = encoder.skim([passage.neutral for passage in profile.passages])
        return profile, vectors, linker.link(profile.passages, vectors)

    return analyse


@pytest.fixture(scope="session")
def matcher_for(encoder, linker, model):
    @cache
    def matcher_for(text):
        title, _, description = text.partition("\n")
        return Matcher(parse_advert(title, description or title, linker), encoder, linker, model)

    return matcher_for


@pytest.fixture(scope="session")
def match(analyse, matcher_for):
    return lambda advert, cv: matcher_for(advert).match(*analyse(cv))
