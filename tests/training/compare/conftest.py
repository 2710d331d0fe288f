from dataclasses import replace

import pytest

from evenhand.pipeline.classify.model import SHIPPED
from evenhand.pipeline.skills import Repository
from evenhand.training.compare.plan import QUICK, Plan
from evenhand.training.job import Job, Weights
from evenhand.training.options import Options


@pytest.fixture(scope="session")
def plan_for(settings):
    def plan(source, folder, families, **effort):
        alone = settings.model_copy(update={"workers": 1})
        active = Weights(SHIPPED.read_bytes())
        job = Job(alone, Options(), source, Repository.starter().skills, active)
        return Plan(job, folder, replace(QUICK, **effort), families)

    return plan
