from dataclasses import replace

import numpy as np
import pytest

from metalcore_model.audio.file import AudioFile
from metalcore_model.features.encoder import RATE, SHIPPED_ENCODER
from metalcore_model.learn import style_prior
from metalcore_model.model import model_file
from metalcore_model.model.fitted import MIN_MUSIC
from metalcore_model.verdicts import Policy, Status, verdicts_by_sound
from metalcore_model.vocabulary.taxonomy import Taxonomy
from rebuild import dataset, effects, made_up, shipped_recipe
from tests import sounds

MODEL = model_file.load_shipped()
POLICY = Policy.of(MODEL, Taxonomy.load())
UNSEEN_SEEDS = range(dataset.SOUNDS_PER_KIND, dataset.SOUNDS_PER_KIND + 2)


def score(*excerpts):
    return MODEL.predict(
        np.array([SHIPPED_ENCODER.describe([each]) for each in excerpts])
    )


def test_it_is_up_to_date_with_the_encoder_and_the_recipe():
    assert MODEL.feature_keys == (SHIPPED_ENCODER.key,)
    assert MODEL.labels == tuple(style_prior(SHIPPED_ENCODER).classes_)
    assert MODEL.min_confidence == shipped_recipe.MIN_CONFIDENCE
    assert MODEL.min_metal == shipped_recipe.MIN_METAL


def test_its_labels_are_names_of_the_taxonomy():
    assert set(MODEL.labels) <= set(POLICY.taxonomy.names)


@pytest.mark.parametrize("path", sounds.SAMPLES[:2], ids=lambda path: path.stem)
def test_muldjord_is_death_metal(path):
    with AudioFile(path) as audio:
        scores = MODEL.predict(SHIPPED_ENCODER.extract(audio)[None])
    assert verdicts_by_sound(scores, POLICY)[0].subgenre == "death metal"


def test_a_low_bit_rate_or_a_low_volume_changes_nothing():
    sound = sounds.metal(1, rate=RATE)
    scores = score(sound, effects.low_pass(sound, 5500), sound / 50)
    assert {v.subgenre for v in verdicts_by_sound(scores, POLICY)} == {"death metal"}


def test_raw_or_slow_metal_is_not_taken_for_noise():
    rng = np.random.default_rng(0)
    songs = [sounds.metal(index, rate=RATE) for index in (0, 1, 3)]
    raw = [effects.roughen(song, rng) for song in songs]
    slow = [effects.transpose(song, -7) for song in songs]
    assert (score(*raw, *slow).music >= MIN_MUSIC).all()


def test_white_noise_and_a_sine_are_not_music():
    assert (score(sounds.noise(rate=RATE), sounds.tone(rate=RATE)).music < 0.05).all()


# Speech needs espeak-ng, which the tests do without.
@pytest.mark.parametrize("kind", sorted(set(made_up.KINDS) - {"speech"}))
def test_made_up_sounds_get_no_subgenre(kind):
    scores = score(*(made_up.make(kind, seed) for seed in UNSEEN_SEEDS))
    assert {v.status for v in verdicts_by_sound(scores, POLICY)} == {Status.NOT_METAL}
    if kind not in made_up.MUSICAL_KINDS:
        assert (scores.music < MIN_MUSIC).all()


def test_a_model_trained_from_it_favours_a_class_twice_and_the_prior_not_at_all():
    card = replace(MODEL.card, artists={"doom metal": 34}, library="some library")

    policy = Policy.of(replace(MODEL, card=card), POLICY.taxonomy)

    def lead(mix):
        return mix["doom metal"] / mix["black metal"]

    assert lead(policy.model_mix) == pytest.approx(18**0.5 * lead(POLICY.model_mix))
    assert policy.in_library([]).collection.mix(0) == pytest.approx(POLICY.model_mix)
