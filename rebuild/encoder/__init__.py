"""Trains the audio encoder. All but `music` need the `encoder` dependency group."""
