from .demux import ANY_TAG_ENCODING as ANY_TAG_ENCODING
from .excerpts import MIN_SOUND_SECONDS as MIN_SOUND_SECONDS
from .excerpts import require_sound as require_sound
from .excerpts import sounding_excerpts as sounding_excerpts
from .excerpts import without_silence as without_silence
from .file import AudioFile as AudioFile
from .payload import fingerprint as fingerprint
from .payload import stat_track as stat_track
