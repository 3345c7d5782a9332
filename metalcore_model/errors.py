"""Errors whose message is written for the user."""


class MetalgenreError(Exception):
    """A fault in the input or the set-up, as opposed to a bug."""


class AudioError(MetalgenreError):
    """A file cannot be read or decoded. The message is the cause, without the path."""


class TooLittleSoundError(AudioError):
    """A file decodes, but is silent or too short to judge."""


class ModelError(MetalgenreError):
    """A model is missing, damaged or unusable."""


class TaxonomyError(MetalgenreError):
    """A taxonomy file is unreadable or inconsistent."""


class LabelError(MetalgenreError):
    """Labels are unreadable, or too few for the job."""
