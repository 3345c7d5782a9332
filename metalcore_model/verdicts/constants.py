"""Every number with which evidence is weighed."""

from typing import NamedTuple


class Constants(NamedTuple):
    """`python -m rebuild.constants` fits those that are marked so."""

    # The chance that a source is about this album and right, supposing it is metal.
    sure: float = 0.995  # a label, or a row for this very album or MusicBrainz id
    usual: float = 0.97  # a band's row, or the track's genre tag (fitted)
    doubtful: float = 0.8  # a shared name, or another album's genre tag (fitted)
    sound: float = 0.93  # the model's subgenre scores (fitted)
    # A bare "Heavy Metal" is mostly a shop's name for all metal, and not the subgenre.
    vague: float = 0.3
    # A table of this many bands has the usual share of namesakes; a longer has more.
    table_bands: int = 10_000
    # What a name weighs against the one before it: people put the main style first.
    next_name: float = 0.2
    # What an earlier era weighs if the year may be a reissue's, as one in seven is.
    earlier_era: float = 0.15
    # The most that other evidence adds to an album's log odds of being metal. With
    # more, a metal band's acoustic album and a namesake's pop would be tagged.
    max_lift: float = 4.0

    # The share of metal that the gate's threshold suits. Unidentified bands count so.
    metal_share: float = 0.25
    # A collection of this many identified bands counts as much as the model's own mix.
    # With fewer, one label would sway the other bands of a small library.
    prior_bands: float = 24
    # A band this many years away counts 1/e as much in the mix (fitted).
    prior_years: float = 4

    # The share of the model's error that a band's tracks have in common (fitted).
    shared_error: float = 0.2
    # How much a band's albums vary, as a share of how much an album's tracks do. All
    # the other albums are then worth at most four tracks of an album.
    album_variance: float = 0.25
    # An album moves a song's log odds of being metal by this much at most, and a band
    # an album's. That leaves room for a pop cover or an acoustic album.
    max_pull: float = 2.3
    # A track that is shorter than a typical song is pulled further, in proportion.
    song_seconds: float = 240
    # A track keeps its own sound if its best guess leads its album's by this much.
    clear_lead: float = 0.7

    # People agree with a name that one source states, undoubted, this often (fitted).
    ceiling: float = 0.97
    # Another verdict needs this many times the odds to replace a stored one.
    margin: float = 1.5
