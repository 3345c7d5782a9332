"""The numbers with which evidence is weighed, and every threshold of a verdict."""

from typing import NamedTuple


class Constants(NamedTuple):
    """`python -m rebuild.constants` fits those that are marked so."""

    # The chance that a source is about this album and right, supposing it is metal.
    sure: float = 0.995  # a label, or a row for this very album or MusicBrainz id
    table: float = 0.97  # a band's row
    shared_name: float = 0.93  # a band's row, if other acts have the name too
    namesake: float = 0.6  # the same, if a suffix or a second id shows that they do
    tag: float = 0.97  # the track's genre tag
    other_tag: float = 0.8  # the genre tag of another album by the band
    # A bare "Heavy Metal" is mostly a shop's name for all metal, and not the subgenre.
    vague: float = 0.3
    # The chance that the model's subgenre scores mean anything for an album.
    sound: float = 0.87
    # A genre tag's odds are multiplied by this if the sound's best guess bears it out,
    # and otherwise divided. A wrong tag seldom makes the same mistake as the model.
    borne_out: float = 6
    # A table of this many bands has the usual share of namesakes; a longer has more.
    table_bands: int = 10_000
    # What a name weighs against the one before it: people put the main style first.
    next_name: float = 0.4
    # How far a name and a kind of it agree, if one name and itself agree by 1.
    kinship: float = 0.1
    # What an earlier era weighs if the year may be a reissue's, as one in seven is.
    earlier_era: float = 0.15
    # The most that other evidence adds to an album's log odds of being metal. With
    # more, a metal band's acoustic album and a namesake's pop would be tagged.
    max_support: float = 4.0
    # The same where only a band's name speaks for metal. It rises and falls with how
    # well the sound suits the band's row, as a namesake's seldom does.
    name_support: float = 2.4

    # The share of metal that the gate's threshold suits. Unidentified bands count so.
    metal_share: float = 0.25
    # A collection of this many identified bands counts as much as the model's own mix.
    # With fewer, one label would sway the other bands of a small library.
    prior_bands: float = 24
    # A band this many years away counts 1/e as much in the mix.
    prior_years: float = 4

    # The share of the model's error that a band's tracks have in common.
    shared_error: float = 0.2
    # How much a band's albums vary, as a share of how much an album's tracks do. All
    # the other albums are then worth at most four tracks of an album.
    album_variance: float = 0.25
    # An album moves a song's log odds of being metal by this much at most, and a band
    # an album's. That leaves room for a pop cover or an acoustic album.
    max_move: float = 2.3
    # A track that is shorter than a typical song is moved further, in proportion.
    song_seconds: float = 240
    # A track keeps its own sound if its best guess leads its album's by this much.
    clear_lead: float = 0.7

    # People agree this often with a name that one source gives, if it applies (fitted).
    stated_right: float = 0.9
    # The same for a sound of which the model is certain (fitted).
    heard_right: float = 0.9
    # Another verdict needs this many times the odds to replace a stored one.
    margin: float = 1.5


# With even odds a claim is as likely as not: that a track is metal, or that it sounds
# like one subgenre.
EVEN = 0.5
# A subgenre with less confidence is a weak guess, which `review` asks about.
WEAK_BELOW = 0.6
# More alternatives, or less likely ones, would make `sounds_like:` find everything.
MAX_ALTERNATIVES, MIN_ALTERNATIVE = 3, 0.07
# Fewer tracks with less running time than this are a single, whose label moves no band.
ALBUM_TRACKS, ALBUM_SECONDS = 3, 20 * 60
# A stated name teaches a model only if it is this likely, which rival rows are not.
MIN_TO_TEACH = 0.6
# So many of a band's tracks are heard for its sound. More would change little.
SAMPLE_TRACKS = 12
# What a track weighs in its album's sound at least, however little it is metal.
MIN_TRACK_WEIGHT = 0.01

# In a timeline, a change of subgenre must gain this much log-probability, so that a
# near tie gives one passage and not many short ones.
SWITCH_COST = 1.0
# It draws at most so many subgenres, and only those that somewhere reach this chance.
LANES, LANE_PEAK = 5, 0.15

# The vector's principal components find tracks by the same band, and the encoder's
# style scores find those of the same subgenre. benchmarks/similar.py measures both.
COMPONENTS, STYLE_WEIGHT = 96, 0.3
# Between bands, the subgenres weigh this much, so that the sound mostly ranks bands
# within a family. One subgenre is as near as 1, and others are as near as these.
SUBGENRE_WEIGHT, SAME_FAMILY, NEIGHBOURS = 0.6, 0.8, 0.3
# This distance is a share of the vector's length. Another encoding of a recording moves
# its vector by up to 0.08, and the corpus's nearest metal recordings lie 0.12 apart.
SAME_RECORDING = 0.1
