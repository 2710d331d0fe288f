from contextlib import closing
from datetime import date
from unittest.mock import patch

import pytest

from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.onnx_model import OnnxModel
from evenhand.pipeline.profile import build_profile
from evenhand.pipeline.run import Assessor, Intake, warm_up
from tests import samples


def test_warming_up_runs_the_models_that_every_cv_needs(settings, encoder, linker):
    assessor = Assessor(encoder, linker, DomainModel.shipped())
    with (
        closing(Intake(settings)) as intake,
        patch.object(OnnxModel, "run", autospec=True, side_effect=OnnxModel.run) as run,
    ):
        warm_up(intake, assessor)
    # The encoder and the skimmer. The tagger loads with `Intake`, and few CVs need the NER model.
    assert len({call.args[0] for call in run.call_args_list}) == 2


@pytest.mark.parametrize(("changed", "links"), [("model", 0), ("skills", 1), ("encoder", 1)])
def test_an_updated_analysis_is_a_fresh_one(encoder, linker, changed, links):
    assessor = Assessor(encoder, linker, DomainModel.shipped())
    profile = build_profile(samples.CLERK, date(2025, 1, 1))
    vectors = assessor.embed(profile)
    fresh = assessor.analyse(profile, vectors)
    old = fresh.model_copy(
        update={
            "versions": fresh.versions.model_copy(update={changed: "earlier"}),
            "classification": None,
        }
    )
    with patch.object(linker, "link", wraps=linker.link) as link:
        assert assessor.update(old, vectors) == fresh
    assert link.call_count == links
