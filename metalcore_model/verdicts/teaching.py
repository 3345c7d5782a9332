"""What is stated of an album surely enough for a model to learn from it.

The sound has no say, or a model would learn only what it knows already.
"""

from dataclasses import replace

from metalcore_model.verdicts.constants import MIN_TO_TEACH
from metalcore_model.verdicts.evidence import AlbumEvidence, TrackEvidence
from metalcore_model.verdicts.naming import name_album
from metalcore_model.verdicts.policy import Policy
from metalcore_model.verdicts.posterior import accounts_of
from metalcore_model.verdicts.statements import BandEvidence
from metalcore_model.vocabulary import Reading, TableRows

_NOTHING = Reading(metal=None)


def stated_label(listed: TableRows, genres: Reading, policy: Policy) -> Reading:
    """Read an album's table rows and genre tag together, as a verdict would.

    Sources that disagree teach nothing, and nor does a shared name without a tag.
    """
    if listed.label or not listed.rows:
        return listed.label or genres
    album = AlbumEvidence([TrackEvidence(genres=genres)], listed=listed)
    band = BandEvidence((), policy.taxonomy, policy.constants)
    said = [s for s in band.statements_on(album, genres, None) if not s.is_vague]
    *tags, table = said
    if all(each.denies_metal for each in said):
        return _NOTHING if listed.is_shared and not tags else Reading(metal=False)
    if any(each.other_music >= MIN_TO_TEACH for each in said):
        return _NOTHING
    if listed.is_shared and not any(tag.rows for tag in tags):
        return replace(_NOTHING, metal=genres.metal)

    no_sound = policy.model_mix
    chances, (best, *_) = name_album(
        accounts_of(no_sound, no_sound, said, policy), None, policy
    )
    do_all_apply = 0 < len(best.claims) == sum(bool(each.rows) for each in said)
    if not do_all_apply or chances[best.name] < MIN_TO_TEACH:
        return Reading(metal=True if not table.other_music else None)
    return Reading(True, (best.name, *best.further))
